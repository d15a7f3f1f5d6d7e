#!/usr/bin/env bash
# Writes 1-log-in.zip: an archive of format 1 in which the answer to a log-in was stored as public. Give it the
# first release's program. The sample is never written again. Needs zip.
set -euo pipefail
revenant=$(realpath "$1")
cd "$(dirname "$0")"
sample=$PWD/1-log-in.zip
[ ! -e "$sample" ] || { echo "The sample is there already." >&2; exit 1; }
work=/tmp/revenant-sample # the archive stores this path
mkdir "$work" "$work/sources"
trap 'rm -r "$work"' EXIT
cd "$work"

record() {
	printf '%b' "WARC/1.0\r\nWARC-Type: $1\r\nWARC-Record-ID: <urn:uuid:$(cat /proc/sys/kernel/random/uuid)>\r\n" \
		"WARC-Date: 2005-06-01T00:00:00Z\r\nWARC-Target-URI: http://example.org$2\r\nContent-Type: application/http; msgtype=$1\r\n" \
		"Content-Length: $(printf '%b' "$3" | wc -c)\r\n\r\n$3\r\n\r\n"
}
post() {
	record request "$1" "POST $1 HTTP/1.0\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: ${#2}\r\n\r\n$2"
	record response "$1" "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>$3"
}
post /login 'user=kim&password=hush' hushword >sources/crawl.warc
post /vote 'for=owls' openword >>sources/crawl.warc

"$revenant" add sources/crawl.warc --archive archive
zip -qrX "$sample" archive sources
