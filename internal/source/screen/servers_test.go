package screen

import (
	"path"
	"slices"
	"strings"
	"testing"
)

func webConfig(content string) string {
	return "<?xml version=\"1.0\" encoding=\"utf-16\"?>\n<configuration>\n" + content + "\n</configuration>"
}

func aspNet(rules string) string {
	return "<system.web><authorization>" + rules + "</authorization></system.web>"
}

func iisSecurity(content string) string {
	return "<system.webServer><security>" + content + "</security></system.webServer>"
}

func nginxServer(content string) string { return "server {\nroot /srv/old;\n" + content + "\n}" }

const httpdStart = "<Directory />\nRequire all denied\n</Directory>\nDocumentRoot \"/srv/old\"\n"

// The outer rules lie at the top of the folder site, and the inner ones in its folder sub.
var serverCases = []struct {
	name, outer, inner string
	guarded, open      string
	doubtful           bool
}{
	{name: "IIS defaults", outer: webConfig("<appSettings/>"), guarded: "Bin/site.dll a.aspx.cs App_GlobalResources/a.txt", open: "a.html cabin/a.html bin"},
	{name: "IIS login", inner: webConfig(aspNet(`<allow roles="staff"/><deny users="*"/>`)), guarded: "sub/a.html", open: "a.html"},
	{name: "IIS opened again", outer: webConfig(aspNet(`<deny users="?"/>`)), inner: webConfig(aspNet(`<allow users="*"/>`)), guarded: "a.html", open: "sub/a.html"},
	{name: "IIS other verbs", outer: webConfig(aspNet(`<deny users="*" verbs="POST"/><deny users="ann"/><!-- <deny users="?"/> -->`)), open: "a.html"},
	{name: "IIS location", outer: webConfig(`<location path="Staff\Old">` + aspNet(`<deny users="ann, ?"/>`) + `</location>`), guarded: "staff/old/a.html", open: "staff/older/a.html"},
	{name: "IIS no allow", outer: webConfig(iisSecurity(`<authorization><remove users="*" roles="" verbs=""/><add accessType="Allow" roles="staff"/></authorization>`)), guarded: "a.html"},
	{name: "IIS deny wins", outer: webConfig(iisSecurity(`<authorization><add accessType="Deny" users="?"/><add accessType="Allow" users="*"/></authorization>`)), guarded: "a.html"},
	{name: "IIS no anonymous", outer: webConfig(iisSecurity(`<authentication><anonymousAuthentication enabled="false"/></authentication>`)), guarded: "a.html"},
	{name: "IIS addresses", inner: webConfig(iisSecurity(`<ipSecurity allowUnlisted="false"/>`)), guarded: "sub/a.html", open: "a.html"},
	{
		name: "IIS filter",
		outer: webConfig(iisSecurity(`<requestFiltering><hiddenSegments><add segment="Notes"/></hiddenSegments>` +
			`<fileExtensions><add fileExtension=".csv" allowed="false"/></fileExtensions></requestFiltering>`)),
		guarded: "sub/notes/a.html a.CSV", open: "notes.html",
	},
	{name: "IIS handler", outer: webConfig(`<system.web><httpHandlers><add path="*.xml" type="System.Web.HttpForbiddenHandler"/></httpHandlers></system.web>`), guarded: "sub/a.xml", open: "a.html"},
	{
		name: "IIS rewrite",
		outer: webConfig(`<system.webServer><rewrite><rules><rule><match url="^sub/"/><action type="CustomResponse" statusCode="403"/></rule>` +
			`<rule><match url=".*"/><conditions><add input="{HTTP_USER_AGENT}" pattern="bot"/></conditions><action type="AbortRequest"/></rule></rules></rewrite></system.webServer>`),
		guarded: "sub/a.html", open: "a.html",
	},
	{name: "IIS elsewhere", outer: webConfig(`<system.web><authorization configSource="who.config"/></system.web>`), guarded: "a.html", doubtful: true},
	{name: "not IIS", outer: "<!-- members -->\n" + login, guarded: "a.html", doubtful: true},
	{name: "IIS cut short", outer: "<configuration><system.web><authorization><den", guarded: "a.html", doubtful: true},

	{name: "nginx login", outer: nginxServer("location /sub/ { auth_basic \"Staff; only\"; location /sub/open/ { auth_basic off; } }"), guarded: "sub/a.html", open: "a.html sub/open/a.html"},
	{name: "nginx part", outer: "location ~* \\.(csv|bak)$ {\nallow 192.0.2.1; deny all; # }\n}", guarded: "sub/a.CSV", open: "a.html"},
	{name: "nginx order", outer: nginxServer("deny all;\nlocation ^~ /sub/ { allow all; }\nlocation ~ \\.txt$ { return 404; }\nlocation = /a.txt { allow all; }"), guarded: "a.html b.txt", open: "sub/b.txt a.txt"},
	{name: "nginx internal", outer: "http {\ninclude mime.types;\n" + nginxServer("location /sub { internal; }") + "}", guarded: "sub/a.html", open: "a.html"},
	{name: "nginx catch-all", outer: "server { return 444; }\n" + nginxServer("deny 192.0.2.1;\nif ($http_user_agent ~* (bot|spider)) { return 403; }"), open: "a.html"},
	{name: "nginx by path", outer: nginxServer("if ($uri ~ \"^/sub/\") { return 403; }"), guarded: "sub/a.html", open: "a.html"},
	{name: "nginx other site", outer: "server { root /srv/site; }\nserver { root /srv/staff; deny all; }", open: "a.html"},
	{name: "nginx root inside", outer: "server { root /srv/sub; location /staff { deny all; } }", guarded: "sub/staff/a.html", open: "sub/a.html"},
	{name: "nginx condition", outer: nginxServer("location /sub/ { if ($cookie_pass != 1) { return 403; } }"), guarded: "sub/a.html", open: "a.html", doubtful: true},
	{name: "nginx include", outer: nginxServer("location /sub/ { include office.conf; }"), guarded: "sub/a.html", open: "a.html", doubtful: true},
	{name: "nginx cut short", outer: "server {\nlocation /sub { deny", guarded: "a.html", doubtful: true},

	{name: "httpd directory", outer: httpdStart + "<Directory /srv/old/sub/>\n" + login + "</Directory>\n<Directory /srv/old>\nRequire all granted\n</Directory>", guarded: "sub/a.html", open: "a.html subway/a.html"},
	{name: "httpd all", outer: httpdStart + "<Directory /srv/*>\n" + login + "</Directory>", guarded: "a.html"},
	{name: "httpd location", outer: "<VirtualHost *:80>\n<Location /sub>\n" + login + "</Location>\n<LocationMatch \\.csv$>\nDeny from all\n</LocationMatch>\n</VirtualHost>", guarded: "sub/a.html a.csv", open: "a.html"},
	{name: "httpd alias", outer: httpdStart + "<Directory /opt/staff>\n" + login + "</Directory>", guarded: "staff/a.html", open: "a.html"},
	{name: "httpd expression", outer: httpdStart + "<DirectoryMatch /sub/>\nRequire all denied\n</DirectoryMatch>\n<Files *.csv>\nRequire all denied\n</Files>", guarded: "sub/a.html a.csv", open: "a.html"},
	{name: "httpd rewrite", outer: httpdStart + "RewriteRule ^/sub/ - [F]\n<Directory /srv/old/b>\nRewriteRule ^x - [F]\n</Directory>", guarded: "sub/a.html b/x.html", open: "a.html b/a.html"},
	{name: "httpd part", outer: "<Directory /srv/unknown>\n" + login + "</Directory>", guarded: "a.html", doubtful: true},
}

func TestRulesOfServers(t *testing.T) {
	for _, c := range serverCases {
		for _, save := range []func(string) string{strings.Clone, inUTF16, strings.NewReplacer("\n", "\r\n").Replace, strings.NewReplacer("\n", "\r").Replace} {
			outer := ParseRules([]byte(save(c.outer)))
			if outer.Doubtful != c.doubtful {
				t.Errorf("%s: doubtful is %v", c.name, outer.Doubtful)
			}
			for name := range strings.FieldsSeq(c.guarded + " " + c.open) {
				place := Place{}.Pass("site").AsRoot().With(outer)
				dir, base := path.Split(name)
				for step := range strings.FieldsFuncSeq(dir, func(c rune) bool { return c == '/' }) {
					place = place.Enter(step)
					if step == "sub" {
						place = place.With(ParseRules([]byte(save(c.inner))))
					}
				}
				if want := slices.Contains(strings.Fields(c.guarded), name); place.guards(base) != want {
					t.Errorf("%s: %s guarded is not %v", c.name, name, want)
				}
			}
		}
	}
}

func FuzzRulesOfServers(f *testing.F) {
	for _, c := range serverCases {
		f.Add(c.outer)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		Place{}.With(ParseRules([]byte(text))).Enter("sub").File("a.html")
	})
}
