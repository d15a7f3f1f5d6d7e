package index_test

import (
	"testing"

	"revenant/index"
	"revenant/index/urlkey"
)

func TestACrawlIsAsPrivateAsItsFile(t *testing.T) {
	crawl := func(page string) string { return contentOf(t, warcOf(t, "c.warc", pageAt(page, page))) }
	disk := writeFiles(t, tempDir(t),
		"example.net/index.html", "<p>home", "example.net/open.warc", crawl("/open"),
		"example.net/.old/a.warc", crawl("/dot"),
		"example.net/staff/.htaccess", "Require valid-user", "example.net/staff/deep/a.warc", crawl("/guarded"),
		"backup/public_html/index.html", "<p>home", "backup/logs/access_log", "", "backup/.hidden/a.warc", crawl("/hidden"),
		".crawls/a.warc", crawl("/loose"))
	a := newArchive(t)
	addCaptures(t, a, disk)
	all := index.Query{Spans: urlkey.Beneath(example)}
	expectList(t, urlsIn(t, a.Public(), all), example+"/loose", example+"/open")
	expectList(t, urlsIn(t, a.Owner(), all), example+"/dot", example+"/guarded", example+"/hidden", example+"/loose", example+"/open")
}

func TestSettingsBesideADocumentRootGuardIt(t *testing.T) {
	disk := writeFiles(t, tempDir(t),
		"example.org/public_html/index.html", "<p>home", "example.org/public_html/staff/a.html", "<p>staff",
		"example.org/public_html/club/a.html", "<p>club",
		"example.org/nginx.conf", "server { root /srv/public_html; location /staff { deny all; } }",
		"example.org/etc/apache2/sites-available/example", "DocumentRoot /srv/public_html\n<Location /club>\nRequire valid-user\n</Location>\n")
	a := newArchive(t)
	addCaptures(t, a, disk)
	expectList(t, urlsIn(t, a.Public(), index.Query{}), example+"/")
}
