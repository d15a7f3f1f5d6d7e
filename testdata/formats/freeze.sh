#!/usr/bin/env bash
# Writes N.zip: an archive in the present format N, with its sources. Run it once, for the first
# release that has that format. A released sample is never written again. Needs zip.
set -euo pipefail
cd "$(dirname "$0")"
samples=$PWD demo=$PWD/../demo
work=/tmp/revenant-sample # the archive stores this path, and its test relocates from it
mkdir "$work"
trap 'rm -r "$work"' EXIT
go build -o "$work/revenant" ../../cmd/revenant
cd "$work"

mkdir sources
cp -R "$demo"/crawls/{night-owls-1999,toast-2000}.warc.gz "$demo/recovered" "$demo/mail" sources/
# One gzip stream cannot be read at random, so the archive keeps a copy of it.
gzip -dc "$demo/crawls/toast-2001.warc.gz" | gzip -n >sources/one-stream.warc.gz
mkdir -p later/pending.example
echo '<title>Not yet indexed</title><p>A marmalade recipe.' >later/pending.example/index.html
(cd later && zip -qr ../sources/later.zip pending.example)

export REVENANT_ARCHIVE=$work/archive
./revenant add sources/{night-owls-1999,toast-2000,one-stream}.warc.gz sources/mail
./revenant add sources/recovered --collection rescued
./revenant add sources/later.zip --captured 2003 --no-text
./revenant block http://lighthouse.example/log/

format=$(tr -dc 0-9 <archive/revenant.json)
[ ! -e "$samples/$format.zip" ] || { echo "Format $format has its sample already." >&2; exit 1; }
zip -qrX "$samples/$format.zip" archive sources
