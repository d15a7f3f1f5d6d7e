package screen

import (
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const login = "AuthType Basic\nAuthName \"Members only\"\nRequire valid-user\n"

// The outer rules lie at the top of the site, and the inner ones in the folder sub.
var rulesCases = []struct {
	name, outer, inner string
	guarded, open      string
}{
	{name: "login", outer: login, guarded: "a.html sub/a.html"},
	{name: "login below", inner: "require user ann", guarded: "sub/a.html", open: "a.html"},
	{name: "no requirement", outer: "AuthType Basic\n# Require valid-user", open: "a.html"},
	{name: "address", outer: "Require ip 192.0.2.1", guarded: "a.html"},
	{name: "deny", outer: "Order deny,allow\nDeny from all\nAllow from 192.0.2.1", guarded: "a.html"},
	{name: "nobody allowed", outer: "Order allow,deny", guarded: "a.html"},
	{name: "one denied", outer: "Order allow,deny\nDeny from 192.0.2.1 # all day\nAllow from all", open: "a.html"},
	{name: "one not required", outer: "<RequireAll>\nRequire all granted\nRequire not ip 192.0.2.1\n</RequireAll>", open: "a.html"},
	{name: "granted again", outer: login, inner: "Require all granted", guarded: "a.html", open: "sub/a.html"},
	{name: "satisfied", outer: login, inner: "Satisfy any\nAllow from all", guarded: "a.html", open: "sub/a.html"},
	{name: "allowed but not satisfied", outer: login, inner: "Allow from all", guarded: "sub/a.html"},
	{name: "closed again", outer: "Satisfy any\nAllow from all", inner: login, guarded: "sub/a.html", open: "a.html"},
	{name: "login or address", outer: login + "Order deny,allow\nDeny from all\nAllow from 192.0.2.1\nSatisfy any", guarded: "a.html"},
	{
		name:    "both versions",
		outer:   "<IfModule mod_authz_core.c>\nRequire all denied\n</IfModule>\n<IfModule !mod_authz_core.c>\nDeny from all\n</IfModule>",
		guarded: "a.html",
	},
	{name: "limit", outer: "<Limit GET POST>\nrequire group staff\n</Limit>", guarded: "a.html"},
	{
		name:  "other methods",
		outer: "<Limit GET>\norder deny,allow\ndeny from all\nallow from all\n</Limit>\n<Limit PUT>\ndeny from all\n</Limit>\n<LimitExcept GET>\n" + login + "</LimitExcept>",
		open:  "a.html",
	},
	{name: "files", outer: "<Files \"*.txt\">\nDeny from all\n</Files>", guarded: "a.txt sub/b.txt", open: "a.html"},
	{name: "files opened", outer: "Deny from all\n<Files ~ \"\\.gif$\">\nAllow from all\n</Files>", guarded: "a.html", open: "a.gif"},
	{
		name:    "lookahead",
		outer:   "<FilesMatch \"\\.(engine|module)$|^(_(?!open).*|Root)$\">\nRequire all denied\n</FilesMatch>",
		guarded: "a.module _a Root _open.module", open: "a.html _open",
	},
	{name: "all but pictures", outer: "<FilesMatch \"^(?!.*\\.gif$)\">\nDeny from all\n</FilesMatch>", guarded: "a.html", open: "a.gif"},
	{name: "broken pattern", outer: "<FilesMatch \"(a\">\nDeny from all\n</FilesMatch>", guarded: "b.html"},
	{name: "broken pattern elsewhere", outer: "<FilesMatch \"(a\">\nHeader set A b\n</FilesMatch>", open: "b.html"},
	{name: "broken section", outer: "<Files a>\nDeny from all\n</Flies>", guarded: "b.html"},
	{name: "unknown condition", outer: "<If \"%{TIME_HOUR} -gt 9\">\nRequire all denied\n</If>", guarded: "a.html"},
	{name: "unknown requirement", outer: "Require ldap-group staff", guarded: "a.html"},
	{name: "rewrite", outer: "RewriteEngine On\nRewriteRule ^sub/ - \\\n [NC,F]", guarded: "sub/a.html", open: "a.html"},
	{name: "rewrite with an exception", inner: "RewriteRule \\.gif$ - [L]\nRewriteRule .* - [F]", guarded: "sub/a.html", open: "sub/a.gif"},
	{name: "rewrite by address", outer: "RewriteCond %{REMOTE_ADDR} !^192\\.0\\.2\\.1$\nRewriteRule ^ - [F]", guarded: "a.html"},
	{name: "rewrite by path", outer: "RewriteCond %{REQUEST_URI} ^/sub\nRewriteRule ^ - [R=404]", guarded: "sub/a.html", open: "a.html"},
	{name: "redirect", outer: "RedirectMatch 404 ^/sub/\nRedirect 403 /b\nRedirectMatch 301 .* /c", guarded: "sub/a.html b/a.html", open: "b.html"},
	{name: "long repeat", outer: "RedirectMatch 403 (?i)([a-z0-9]{2000,})", open: "a.html"},
	{
		name:  "front controller",
		outer: "RewriteRule ^index\\.php$ - [L]\nRewriteCond %{REQUEST_FILENAME} !-f\nRewriteRule . /index.php [L]",
		open:  "a.html",
	},
	{
		name: "robots and queries",
		outer: "RewriteCond %{HTTP_USER_AGENT} ^Bad [OR]\nRewriteCond %{QUERY_STRING} base64\nRewriteRule .* index.php [F]\n" +
			"SetEnvIf User-Agent Bad bad\nOrder allow,deny\nAllow from all\nDeny from env=bad\n" +
			"<If \"%{HTTP_USER_AGENT} == 'Bad'\">\nRequire all denied\n</If>",
		open: "a.html",
	},
	{
		name:  "hotlinks",
		outer: "RewriteCond %{HTTP_REFERER} !example\\.org\nRewriteRule \\.gif$ - [F]",
		inner: "SetEnvIfNoCase Referer example\\.org ours=1\nOrder allow,deny\nAllow from env=ours",
		open:  "a.gif sub/a.gif",
	},
}

func inUTF16(text string) string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return wide
}

func TestRules(t *testing.T) {
	savedAs := map[string]func(string) string{
		"as written": func(text string) string { return text },
		"on Windows": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"on a Mac":   func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"in UTF-16":  inUTF16,
	}
	for _, c := range rulesCases {
		for how, save := range savedAs {
			top := Place{}.Pass("site").AsRoot().With(ParseRules([]byte(save(c.outer))))
			places := map[string]Place{"": top, "b/": top.Enter("b"), "sub/": top.Enter("sub").With(ParseRules([]byte(save(c.inner))))}
			for name := range strings.FieldsSeq(c.guarded + " " + c.open) {
				dir, base := path.Split(name)
				want := slices.Contains(strings.Fields(c.guarded), name)
				if places[dir].guards(base) != want {
					t.Errorf("%s, %s: %s guarded is not %v", c.name, how, name, want)
				}
			}
		}
	}
}

func FuzzRules(f *testing.F) {
	for _, c := range rulesCases {
		f.Add(c.outer)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		Place{}.With(ParseRules([]byte(text))).File("a.html")
	})
}
