package screen

import (
	"path"
	"strings"

	"revenant/internal/privacy"
)

// A reasonTable maps names, in lower case, to the reason for which they are private.
type reasonTable map[string]privacy.Reason

// tableOf builds a reasonTable from lists of names that are separated by spaces.
func tableOf(words map[privacy.Reason]string) reasonTable {
	table := reasonTable{}
	for reason, list := range words {
		for word := range strings.FieldsSeq(list) {
			table[word] = reason
		}
	}
	return table
}

var (
	privateFolders = tableOf(map[privacy.Reason]string{
		privacy.ServerSettings: "_vti_pvt _private web-inf",
		privacy.ServerSource:   "app_code __pycache__",
		privacy.ProgramData:    "app_data _vti_txt",
		privacy.Log:            "_vti_log",
		privacy.Mail:           "maildir",
		privacy.VersionControl: "cvsroot _darcs _svn _mtn",
	})

	// versionFolders count only in capitals, since a folder called cvs or CVs usually holds pages.
	versionFolders = setOf("CVS RCS SCCS")

	privateNames = tableOf(map[privacy.Reason]string{
		privacy.ServerSettings: `web.config app.config machine.config php.ini php5.ini httpd.conf httpd.ini apache2.conf nginx.conf
			lighttpd.conf vhost.conf my.cnf my.ini htaccess _htaccess ws_ftp.ini winscp.ini wcx_ftp.ini sitemanager.xml
			recentservers.xml filezilla.xml sftp-config.json`,
		privacy.Key:       "id_rsa id_dsa id_ecdsa id_ed25519 secring.gpg",
		privacy.Passwords: "htpasswd _htpasswd htpasswd.txt passwd shadow master.passwd _netrc passwd.txt passwords.txt",
		privacy.Database:  "ibdata1 ib_logfile0 ib_logfile1",
		privacy.Log: `error_log access_log errorlog accesslog error-log access-log php_errorlog
			referer_log agent_log ssl_log xferlog`,
		privacy.Mail: "dovecot-uidlist dovecot.index dovecot.index.cache courierimapuiddb maildirsize",
	})

	privateEndings = tableOf(map[privacy.Reason]string{
		privacy.ServerSource:   ".pyc .pyo .swp",
		privacy.ServerSettings: ".env .publishsettings",
		privacy.Key:            ".p12 .pfx .jks .keystore .ppk",
		privacy.Passwords:      ".pwd .htpasswd .passwd .kdb .kdbx",
		privacy.Database:       ".sql .sqlite .sqlite3 .sqlite-wal .db-wal .mdb .accdb .myd .myi .ibd .ldf",
		privacy.Log:            ".log",
		privacy.Mail:           ".eml .emlx .mbox .mbx .pst .ost .dbx",
		privacy.Backup:         ".wpress .jpa",
	})

	// copyEndings are added to a name by editors, compressors and people who keep a copy.
	copyEndings = setOf(".bak .backup .old .orig .save .sav .copy .tmp .gz .bz2 .xz .zst .z .zip .7z .rar .tar .tgz")

	// commonEndings are those of most files in a site. No name that has one is private in itself.
	commonEndings = setOf(".html .htm .gif .jpg .png .css .js")

	// publicLogs end as logs do, but were written for readers.
	publicLogs = setOf("change.log changes.log changelog.log history.log")
)

// FolderName returns the reason for which all that lies in a folder of this name is private.
func FolderName(name string) privacy.Reason {
	if strings.HasPrefix(name, ".") && name != ".well-known" {
		return privacy.DotFile
	}
	if versionFolders[name] {
		return privacy.VersionControl
	}
	return privateFolders[strings.ToLower(name)]
}

// nameReason judges a file by its own name. Scripts are left to their content, since a script's
// name may be that of a saved page.
func nameReason(name string) privacy.Reason {
	if strings.HasPrefix(name, ".") {
		return privacy.DotFile
	}
	if commonEndings[path.Ext(name)] {
		return privacy.None
	}
	name = originalName(strings.ToLower(name))
	_, queried := cutQuery(name)
	switch {
	case privateNames[name] != privacy.None:
		return privateNames[name]
	case IsRulesName(name):
		return privacy.ServerSettings
	case publicLogs[name] || queried:
		return privacy.None
	case strings.HasSuffix(name, "access_log") || strings.HasSuffix(name, "error_log") || strings.HasSuffix(name, "ssl_log"):
		return privacy.Log
	}
	return privateEndings[path.Ext(name)]
}

// originalName takes off what marks a name as that of a copy or of a rotated log.
func originalName(name string) string {
	if commonEndings[path.Ext(name)] {
		return name
	}
	for {
		name = strings.Trim(name, "~#")
		stem := strings.TrimRight(name, "0123456789")
		endsInNumber := stem != name && stem != "" && strings.ContainsAny(stem[len(stem)-1:], ".-_")
		switch ending := path.Ext(name); {
		case copyEndings[ending]:
			name = strings.TrimSuffix(name, ending)
		case endsInNumber:
			name = stem[:len(stem)-1]
		default:
			return name
		}
	}
}

// A fileName is what a file's path suggests about its content.
type fileName struct {
	// The folder, base and ending are in lower case.
	folder string
	base   string // base has no query.
	ending string // If the file is a copy, ending is that of the original.

	embedded languages // embedded has the languages whose code the file may contain.
	program  bool      // The name ends as a program's does.
	copied   bool      // The name has a program's ending before its last, as form.pl.txt has.
	queried  bool      // The file was saved from a URL with a query.
}

var (
	pageEndings    = setOf(".html .htm .shtml .shtm .xhtml")
	browserEndings = setOf(".js .mjs .css .map .svg")
	programEndings = setOf(".cgi .fcgi .pl .pm .py .wsgi .rb .ru .psgi .inc")
)

func parseName(name string) fileName {
	var file fileName
	file.folder, file.base = path.Split(strings.ToLower(name))
	file.base, file.queried = cutQuery(file.base)
	file.ending = path.Ext(originalName(file.base))
	switch {
	case file.isPage():
		file.embedded = inPage
	case !file.isBrowserCode():
		file.readEndings()
	}
	return file
}

// cutQuery takes a URL's query off a name in lower case. Tools for Windows write the question mark
// as %3f or @.
func cutQuery(name string) (file string, queried bool) {
	if !strings.ContainsAny(name, "?%@") {
		return name, false
	}
	for _, mark := range []string{"?", "%3f"} {
		if file, _, found := strings.Cut(name, mark); found {
			return file, true
		}
	}
	file, query, _ := strings.Cut(name, "@")
	if strings.Contains(query, "=") {
		return file, true
	}
	return name, false
}

// readEndings looks at every ending, since config.php.txt and config.php_old are still PHP.
func (f *fileName) readEndings() {
	f.program = programEndings[f.ending] && !f.queried
	_, endings, _ := strings.Cut(f.base, ".")
	for ending := range strings.SplitSeq(endings, ".") {
		length := strings.IndexFunc(ending+".", func(c rune) bool { return c < 'a' || c > 'z' })
		f.embedded |= languageEndings[ending[:length]]
		f.copied = f.copied || programEndings["."+ending[:length]]
	}
	isCodeBehind := f.embedded&asp != 0 && (f.ending == ".cs" || f.ending == ".vb")
	f.program = f.program || isCodeBehind
}

func (f fileName) isPage() bool {
	return pageEndings[f.ending]
}

func (f fileName) isBrowserCode() bool {
	return browserEndings[f.ending]
}

// liesIn reports whether any of the file's folders has one of these names.
func (f fileName) liesIn(folders map[string]bool) bool {
	for folder := range strings.SplitSeq(f.folder, "/") {
		if folders[folder] {
			return true
		}
	}
	return false
}
