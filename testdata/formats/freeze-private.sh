#!/usr/bin/env bash
# Writes 1-private.zip: an archive of format 1 in which private files were stored as public, with its
# sources. Give it the first release's program. The sample is never written again. Needs zip.
set -euo pipefail
revenant=$(realpath "$1")
cd "$(dirname "$0")"
sample=$PWD/1-private.zip
[ ! -e "$sample" ] || { echo "The sample is there already." >&2; exit 1; }
work=/tmp/revenant-sample # the archive stores this path, and its tests relocate from it
mkdir "$work"
trap 'rm -r "$work"' EXIT
cd "$work"

put() { mkdir -p "$(dirname "sources/$1")" && printf '%b\n' "$2" >"sources/$1"; }
warc() {
	block="HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n$3"
	put "$1" "WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:uuid:$(cat /proc/sys/kernel/random/uuid)>\r\nWARC-Date: 2005-06-01T00:00:00Z\r\nWARC-Target-URI: $2\r\nContent-Type: application/http; msgtype=response\r\nContent-Length: $(printf '%b' "$block" | wc -c)\r\n\r\n$block\r\n\r"
}

put example.org/index.html '<title>Kites</title><p>openword'
put example.org/gone/index.html '<title>Taken down</title><p>blockedword'
put example.org/wp-config.php '<?php $password = "hushword";'
put example.org/notes.txt '-----BEGIN RSA PRIVATE KEY-----\nhushword'
put example.org/members/.htaccess 'AuthType Basic\nRequire valid-user'
put example.org/members/list.html '<title>Members</title><p>hushword'
warc example.org/crawl.warc http://example.org/gone/old.html '<p>blockedword'

put backup.example/public_html/index.html '<title>From a backup</title><p>openword'
put backup.example/etc/quota.txt 'hushword'
put backup.example/logs/index.html '<p>hushword'

put packed/zipped.example/index.html '<title>Zipped</title><p>openword'
put packed/zipped.example/.env.local 'SECRET=hushword'
(cd sources/packed && zip -qr ../site.zip zipped.example) && rm -r sources/packed

put pywb/config.yaml 'default_access: block'
mkdir -p sources/pywb/collections/closed/indexes
warc pywb/collections/closed/archive/a.warc http://embargo.example/ '<title>Embargoed</title><p>hushword'
warc old-mail.warc http://localhost:5000/tmp.html '<p>hushword'
warc open.warc http://crawled.example/ '<title>Crawled</title><p>openword'

export REVENANT_ARCHIVE=$work/archive
"$revenant" add sources/* || [ $? = 3 ] # The first release could not honour default_access, and said so.
"$revenant" block http://example.org/gone/
zip -qrX "$sample" archive sources
