package privacy

import (
	"regexp"
	"strings"
)

// These are the names under which secrets are posted, as parts of patterns for text in lower case. A part counts
// anywhere in a name, and a word only if no letter adjoins it.
const (
	passwordParts = `passw|passphrase|passcode|pwd`
	passwordWords = `pass|pw`
	tokenParts    = `(access|refresh|auth)[_-]?token|id_token|secret|credentials?|authorization`
	tokenWords    = `pin|otp|jwt`
	// A key may be the site's own, which every visitor's browser sends.
	keyParts = `(access|refresh|auth|api)[_-]?key|api[_-]?token`
)

// These match a whole name in a URL key. They are stricter than secretName, since pin_id or secretary is no reason
// to keep an answer from the public.
const (
	passwordName = `([^&="]*(` + passwordParts + `)[^&="]*|` + earlierWords + `(` + passwordWords + `)\d?\]?)`
	tokenName    = `([^&="]*(` + tokenParts + `)|` + earlierWords + `(` + tokenWords + `))\]?`
	earlierWords = `([^&="]*[\[._-])?`
	// encodedPassword is what base64 makes of "assword" at each of its three alignments. A key has a body
	// without arguments, such as XML, in base64.
	encodedPassword = `[?&]__wb_post_data=[^&]*(yxnzd29yz|fzc3dvcm|hc3n3b3jk)`
)

const (
	secretParts = `(?i)` + passwordParts + `|` + tokenParts + `|` + keyParts
	secretWords = `(^|[^a-z])(` + passwordWords + `|` + tokenWords + `)($|[^a-z])`
)

var (
	postedPassword = regexp.MustCompile(valueOf(passwordName) + "|" + encodedPassword)
	postedToken    = regexp.MustCompile(valueOf(tokenName))
	secretName     = regexp.MustCompile(secretParts + "|" + secretWords)
	secretText     = regexp.MustCompile(secretParts)
)

// NamesSecret reports whether a posted argument with a name may hold a password, a token or a key.
func NamesSecret(name string) bool { return secretName.MatchString(name) }

// MentionsSecret reports whether a body that has no arguments, such as XML, may hold one.
func MentionsSecret(body []byte) bool { return secretText.Match(body) }

// valueOf returns a pattern for a value with a name, either as an argument or as a member of JSON inside one.
func valueOf(name string) string {
	return `[?&]` + name + `=[^&]|"` + name + `"(\s|%20)*:(\s|%20)*"[^"]`
}

// ShowsCredential reports whether the URL key of a request with a body shows a password or a user's token.
// A token in the URL itself does not count, since sites put their own public tokens there.
func ShowsCredential(key, url string) bool {
	return postedPassword.MatchString(key) || countTokens(key) > countTokens(strings.ToLower(url))
}

func countTokens(text string) int { return len(postedToken.FindAllStringIndex(text, -1)) }
