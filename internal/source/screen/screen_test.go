package screen

import (
	"path"
	"strings"
	"testing"

	"revenant/internal/privacy"
)

const mailbox = "From ann@example.org Sat Mar  1 10:00:00 2003\nFrom: ann@example.org\nSubject: kites\n\nHello\n"

func judgeName(name string) privacy.Reason {
	var place Place
	dir, base := path.Split(name)
	for folder := range strings.FieldsFuncSeq(dir, func(c rune) bool { return c == '/' }) {
		place = place.Enter(folder)
	}
	return place.File(base)
}

func TestNames(t *testing.T) {
	for want, names := range map[privacy.Reason]string{
		privacy.None: `index.html view.php robots.txt README .well-known/security.txt changelog change.log log/2003.html logs/a.gif
			shadow.png password.html error_log.html blog dialog.js sql.html a.zip page.html.bak 2003 view.php?file=a.sql CVs/ann.html`,
		privacy.DotFile:        ".env.local .netrc .ssh/known_hosts a/.hidden/b.html .well-known/.secret",
		privacy.ServerSettings: "Web.config php.ini.bak WS_FTP.INI sitemanager.xml _vti_pvt/service.cnf WEB-INF/web.xml _private/form.htm",
		privacy.VersionControl: "CVS/Root a/RCS/a.html,v _darcs/prefs/repos",
		privacy.ProgramData:    "App_Data/users.xml",
		privacy.Key:            "id_rsa site.PFX keys/a.jks",
		privacy.Passwords:      "shadow passwd.old users.pwd",
		privacy.Database:       "dump.sql dump.sql.gz a.sql.2003-01-02.bz2 a.mdb posts.MYD ibdata1",
		privacy.Log:            "error_log access_log.1 access.log.2.gz access.log-20030102 example.org-ssl_log debug.log",
		privacy.Mail:           "a.eml a.mbox Maildir/cur/1",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := judgeName(name); got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestContent(t *testing.T) {
	for want, files := range map[privacy.Reason][][2]string{
		privacy.None: {
			{"view.php", "<html><p>Saved"},
			{"view.php", `<?xml version="1.0"?><html><?xml:namespace prefix=o ?>`},
			{"view.php", `<html><script type="text/template"><%= name %></script>`},
			{"bbs.cgi?page=2", "words"},
			{"cgi-bin/bbs.cgi", "<html>Saved"},
			{"cgi-bin/images/a.gif", "GIF89a"},
			{"tutorial.html", "<pre>&lt;?php echo 1;\nCREATE TABLE a (b int);\n-----BEGIN RSA PRIVATE KEY-----"},
			{"garbled.html", "<p><?? <? what?"},
			{"app.html", "<script><% if (a) { %><%= a %></script>"},
			{"editor.js", `var open = "<?php", header = "-----BEGIN RSA PRIVATE KEY-----";`},
			{"README", "Start a file with <?php"},
			{"readme.pl.txt", "Czytaj to"},
			{"notes.txt", "Create table decorations (with paper)."},
			{"notes.txt", "Author:Massachusetts\n"},
			{"new/notes.txt", "Date: 1 May\n\nWords"},
			{"poem.txt", "From here to there\nwe go"},
			{"site.crt", "-----BEGIN CERTIFICATE-----\n"},
			{"en.json", `{"password": "Password", "secret": "It is a secret"}`},
			{"locales/de/settings.json", `{"password": "Kennwort"}`},
			{"config.yml", "title: Kites\npassword:\n"},
			{"feed.xml", "<rss><item>password=kite1</item>"},
			{"setup.exe", "MZ\x00\x00"},
			{"empty.cgi", ""},
			{"cgi-bin/bbs.cgi@page=2", "<html>Saved"},
			{"env.txt", "DB_HOST=localhost\nDB_PASSWORD=\nKEYWORDS=kites\nBYPASS=cache"},
			{"form.js", "password = form.password.value;"},
			{"crawl.warc", pageRecord},
		},
		privacy.ServerSource: {
			{"wp-config.php.bak", "\ufeff\n<?PHP define('A', 1);"},
			{"config.php.txt", "<html><? $a = 1; ?>"},
			{"x.php~", "<p><?= $a ?>"},
			{"config.php_old", "<?\n// settings\n"},
			{"anything.txt", "<?php\n"},
			{"page.html", "<html><?php include 'a'; ?>"},
			{"page.htm", "<html><? echo $a; ?>"},
			{"page.html", `<html><%@ Language=VBScript %>`},
			{"page.asp", "<html><% Response.Write a %>"},
			{"page.asp", "\xff\xfe<\x00%\x00 \x00a\x00"},
			{"page.aspx", `<form RunAt="server">`},
			{"page.aspx.cs", "using System;"},
			{"page.cfm", "<CFQUERY name=a>"},
			{"form", "#!/usr/bin/perl\n"},
			{"lib/Site.pm", "package Site;\n"},
			{"form.pl.txt", "# A form\nuse strict;\n"},
			{"settings.py", "DEBUG = True\n"},
			{"db.inc", "$user = 'ann';"},
			{"cgi-bin/count", "\x7fELF\x01\x00"},
		},
		privacy.ProgramData: {{"cgi-bin/data/orders.txt", "ann|1"}, {"cgi-bin/members.xml", "<members/>"}},
		privacy.ServerSettings: {
			{"env.txt", "DB_HOST=localhost\nDB_PASSWORD=kite\n"},
			{"a.html", "# Live\nexport api_key='kite'\n"},
			{"notes", "For the live site:\r\nDATABASE_URL=mysql://ann:kite@localhost/a"},
			{"db.ini", "[db]\npassword = kite\n"},
			{"database.yml", "production:\n  password: kite\n"},
			{"app.yml", "url: mysql://ann:kite@localhost/a\n"},
			{"users.json", `[{"name": "ann", "password": "kite42"}]`},
			{"local.xml", "<config><password><![CDATA[Kite]]></password>"},
		},
		privacy.Key: {
			{"photo.jpg", "-----BEGIN OPENSSH PRIVATE KEY-----\n"},
			{"site.pem", "-----BEGIN CERTIFICATE-----\n-----BEGIN PRIVATE KEY-----\n"},
			{"a.asc", "-----BEGIN PGP PRIVATE KEY BLOCK-----\n"},
			{"a.html", "PuTTY-User-Key-File-2: ssh-rsa\n"},
		},
		privacy.Passwords: {
			{"users", "ann:$apr1$invented\n"},
			{"users.txt", "# -FrontPage-\nann:aaInvented123\n"},
			{"a", "root:x:0:0:root:/root:/bin/sh\n"},
			{"b", "root:*:12000:0:99999:7:::\n"},
			{"c", "machine example.org\n  login ann\n  password kite\n"},
		},
		privacy.Database: {
			{"a.txt", "-- MySQL dump 10.13\n--\n"},
			{"a.html", "/* Saved */\n\nCREATE TABLE `a` (\n"},
			{"b", "# Tables\ninsert into a values (1);"},
			{"c.dat", "SQLite format 3\x00"},
		},
		privacy.Log: {
			{"a.txt", `192.0.2.1 - - [01/Mar/2003:10:00:00 +0000] "GET / HTTP/1.0" 200 1`},
			{"b", "[Sat Mar 01 10:00:00 2003] [error] [client 192.0.2.1] a"},
			{"c", "[01-Mar-2003 10:00:00 UTC] PHP Warning: a"},
		},
		privacy.VersionControl: {{"root", ":pserver:ann:kite@example.org:/cvs"}, {"a,v", "head\t1.2;\naccess;\n"}},
		privacy.Mail: {
			{"1.warc", pageRecord + mailRecord},
			{"old.warc", "WARC/1.0\r\nWARC-Target-URI: http://localhost:5000/tmp.html\r\n"},
			{"Tips.html", mailbox},
			{"a.txt", "Received: by a\nFrom: ann@example.org\nTo: bob@example.org\n\nHello"},
			{"a.bin", "!BDN\x00"},
		},
	} {
		for _, file := range files {
			if got := Head(file[0], []byte(file[1])).Private; got != want {
				t.Errorf("%s holding %q: got %q, want %q", file[0], file[1], got, want)
			}
		}
	}
}

func FuzzContent(f *testing.F) {
	f.Add("a.php.bak", "<html><?")
	f.Add("config.json", `{"password": "a"}`)
	f.Add("a.gz", gzipMagic)
	f.Fuzz(func(_ *testing.T, name, content string) {
		head := []byte(content)
		judgeName(name)
		Head(name, head)
		if search := Search(name, head); search != nil {
			search(head)
		}
		if IsPacked(name, head) {
			Unpack(Packed{Name: name, Size: int64(len(head)), Head: head, Rest: strings.NewReader("")})
		}
	})
}

func BenchmarkPage(b *testing.B) {
	page := []byte(strings.Repeat(`<p><a href="view.php?id=2" width="50%">Kites</a> fly.</p>`+"\n", 200))[:HeadSize]
	for b.Loop() {
		judgeName("photos/2003/page.html")
		IsPacked("photos/2003/page.html", page)
		Head("photos/2003/page.html", page)
	}
}
