package screen

import (
	"bytes"
	"regexp"
	"strings"

	"revenant/internal/ascii"
	"revenant/internal/privacy"
)

const pemStart = "-----BEGIN "

var keyHeader = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`)

// isKey reports whether a text holds a private key. A script for the browser may quote the header of a key, so
// it counts only if it starts with one.
func isKey(file fileName, text []byte) bool {
	if hasPrefix(text, "PuTTY-User-Key-File-", "SSH PRIVATE KEY FILE", "---- BEGIN SSH2 ENCRYPTED PRIVATE KEY") {
		return true
	}
	if file.isBrowserCode() && !hasPrefix(text, pemStart) {
		return false
	}
	return searchKey(text) != privacy.None
}

func searchKey(text []byte) privacy.Reason {
	if bytes.Contains(text, []byte("PRIVATE KEY")) && keyHeader.Match(text) {
		return privacy.Key
	}
	return privacy.None
}

var (
	// accountLine is a line of an htpasswd, htdigest, passwd or shadow file.
	accountLine = regexp.MustCompile(`^[\w.@$+-]+:(?:!*\$(?:apr1|[1256y]|2[abxy]|argon2i?d?|[PH])\$|\{S?SHA\}|` +
		`[^:]+:[0-9a-f]{32}\s*$|[^:]*:\d+:\d+:[^:]*:/[^:]*:|[*!x]+:\d*:\d*:\d*:)`)
	// cryptLine has a hash of the oldest kind, which looks much like a word.
	cryptLine = regexp.MustCompile(`^[\w.@-]+:([./0-9A-Za-z]{13})(?::|\s*$)`)
	netrcLine = regexp.MustCompile(`^(?:machine\s+\S+|default)\s+` +
		`(?:login\s+\S+\s+(?:account\s+\S+\s+)?password|password\s+\S+\s+login)\s`)
)

// isPasswordFile reports whether the first line that is not a comment is one of a password file.
func isPasswordFile(text []byte) bool {
	const enough = 300
	if hasPrefix(text, "# -FrontPage-") && cryptOrAccount(text[len("# -FrontPage-"):]) {
		return true
	}
	text = skipComments(text)
	text = text[:min(len(text), enough)]
	isNetrc := hasPrefix(text, "machine", "default") && netrcLine.Match(text)
	return isNetrc || cryptOrAccount(text)
}

// skipComments returns a text from its first line that does not start with #.
func skipComments(text []byte) []byte {
	for hasPrefix(text, "#") {
		_, text = cutLine(text)
	}
	return text
}

// cryptOrAccount reports whether a text's first line pairs a user with a password's hash, or describes an
// account.
func cryptOrAccount(text []byte) bool {
	line, _ := cutLine(trimSpace(text))
	if bytes.IndexByte(line, ':') < 0 {
		return false
	}
	if accountLine.Match(line) {
		return true
	}
	parts := cryptLine.FindSubmatch(line)
	if parts == nil {
		return false
	}
	hash := parts[1]
	return !isWord(hash) && bytes.ContainsFunc(hash, isUpper) && !hasPrefix(hash, "//")
}

func isUpper(c rune) bool {
	return 'A' <= c && c <= 'Z'
}

// isWord reports whether a text has only letters, of which at most the first is a capital.
func isWord(text []byte) bool {
	for i, c := range text {
		if !ascii.IsLetter(c) || i > 0 && isUpper(rune(c)) {
			return false
		}
	}
	return true
}

var (
	settingsEndings = setOf(".ini .yml .yaml .toml .conf .config .cfg .cnf .properties .neon .json .xml .dist")
	settingsWords   = strings.Fields("conf setting secret credential database parameters local auth account")
	// phraseFolders hold translations, in which a password is a label.
	phraseFolders = setOf("lang langs language languages locale locales i18n l10n translations nls")

	// credential is a setting that is named as a secret, in any of the formats, and its value.
	credential = regexp.MustCompile(`(?i)(?:passw(?:or)?d|[_."'<]pass|\bpass|pwd|` +
		`secret(?:_?(?:access_?)?key)?|(?:auth|access)_?token)` +
		`(?:["']?[ \t]*[:=][ \t]*|["']\s+value=|>\s*(?:<!\[CDATA\[)?)["']?([^\r\n"'<;\]]*)`)
	// addressWithPassword is a URL such as mysql://user:password@host.
	addressWithPassword = regexp.MustCompile(`://[\w.%-]+:[^\s/@"'<]+@\w`)
	emptyValues         = setOf("null nil none true false yes no on off 0 1 ~")
)

func (f fileName) isSettings() bool {
	return settingsEndings[f.ending] && !f.liesIn(phraseFolders)
}

// isData reports whether the file is JSON or XML, which may hold settings but may also be content that pages
// load.
func (f fileName) isData() bool {
	return f.ending == ".json" || f.ending == ".xml"
}

func (f fileName) namedAsSettings() bool {
	for _, word := range settingsWords {
		if strings.Contains(f.base, word) {
			return true
		}
	}
	return false
}

// searchCredentials looks for a password among settings.
func (f fileName) searchCredentials(text []byte) privacy.Reason {
	isFeed := bytes.Contains(text, []byte("<rss")) || bytes.Contains(text, []byte("<feed"))
	if isFeed {
		return privacy.None
	}
	mayBeContent := f.isData() && !f.namedAsSettings()
	if !mayBeContent && addressWithPassword.Match(text) {
		return privacy.ServerSettings
	}
	if !mentionsSecret(text) {
		return privacy.None
	}
	for _, parts := range credential.FindAllSubmatch(text, -1) {
		value := bytes.TrimRight(parts[1], " \t,}")
		if isValue(value) && (!mayBeContent || !isLabel(value)) {
			return privacy.ServerSettings
		}
	}
	return privacy.None
}

// mentionsSecret is a quick test that spares most files the slower regular expression.
func mentionsSecret(text []byte) bool {
	lower := bytes.ToLower(text)
	for _, word := range []string{"pass", "pwd", "secret", "token"} {
		if bytes.Contains(lower, []byte(word)) {
			return true
		}
	}
	return false
}

// isValue reports whether a setting has a real value: one that is not empty, a structure or a reference to
// another setting.
func isValue(value []byte) bool {
	return len(value) > 0 && !emptyValues[strings.ToLower(string(value))] && !hasPrefix(value, "{", "[", "${", "%env")
}

// isLabel reports whether a value reads as text for people, as in "password": "Your password".
func isLabel(value []byte) bool {
	if !ascii.Valid(value) || bytes.ContainsAny(value, " ") || hasPrefix(value, "/", "^", "#") {
		return true
	}
	value = bytes.TrimRight(value, ":?!.*")
	if len(value) == 0 {
		return true
	}
	isCapitalised := isWord(value) && isUpper(rune(value[0]))
	return isCapitalised || bytes.EqualFold(value, []byte("password"))
}
