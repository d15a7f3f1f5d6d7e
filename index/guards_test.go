package index_test

import (
	"path/filepath"
	"testing"

	"revenant/index"
)

func TestWhatAnyServerGuardedIsPrivate(t *testing.T) {
	site := writeFiles(t, filepath.Join(tempDir(t), "example.org"),
		"index.html", "<p>home", "bin/site.dll", "MZ", "staff/a.html", "<p>staff", "family/a.html", "<p>family", "club/a.html", "<p>club",
		"Web.config", `<configuration><location path="staff"><system.web><authorization><deny users="?"/></authorization></system.web></location></configuration>`,
		"nginx.conf", "server {\n  location /family/ { auth_basic Family; }\n}\n",
		"vhost.conf", "<VirtualHost *:80>\nDocumentRoot /srv/www\n<Directory /srv/www/club>\nRequire valid-user\n</Directory>\n</VirtualHost>\n")
	a := newArchive(t)
	addCaptures(t, a, site)
	expectList(t, urlsIn(t, a.Public(), index.Query{}), example+"/")
	expectPayload(t, a, example+"/staff/a.html", "<p>staff")
}
