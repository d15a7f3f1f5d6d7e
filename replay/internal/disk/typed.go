// Package disk helps a person name a file or folder on the server's own machine, which a browser's
// file dialog cannot do.
package disk

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
)

// The errors of ParsePath. Each is fit to show.
var (
	ErrNoPath   = errors.New("no folder or file was named")
	ErrRelative = errors.New("that is only a part of a path: give the whole of it, or browse to the folder")
	ErrRemote   = errors.New("that is not a folder or file on this machine")
)

var (
	remoteAddress = regexp.MustCompile(`^(?i)([a-z][a-z0-9+.-]+://|www\.)`)
	shellEscape   = regexp.MustCompile(`\\(.)`)
)

// ParsePath returns the absolute path that a person has typed or pasted. It may be in quotes, begin
// with ~, be a file URL, or have a shell's backslashes. Since a name can itself hold such characters,
// the first reading that exists wins. If none does, the likeliest is returned.
func ParsePath(typed string) (string, error) {
	trimmed := strings.TrimFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	plain := unquote(trimmed)
	if plain == "" {
		return "", ErrNoPath
	}
	likeliest := ""
	for _, reading := range append(readings(plain), typed) {
		if !filepath.IsAbs(reading) {
			continue
		}
		if _, err := os.Stat(reading); err == nil {
			return filepath.Clean(reading), nil
		}
		if likeliest == "" {
			likeliest = filepath.Clean(reading)
		}
	}
	switch {
	case likeliest != "":
		return likeliest, nil
	case remoteAddress.MatchString(plain):
		return "", ErrRemote
	default:
		return "", ErrRelative
	}
}

// unquote removes the quotes that a file manager, a shell or a word processor has put around a text.
func unquote(text string) string {
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"`", "`"}, {"<", ">"}} {
		rest, opens := strings.CutPrefix(text, pair[0])
		inner, closes := strings.CutSuffix(rest, pair[1])
		if opens && closes {
			return inner
		}
	}
	return text
}

// readings returns the paths that a text without quotes may stand for.
func readings(text string) []string {
	if scheme, rest, found := strings.Cut(text, ":"); found && strings.EqualFold(scheme, "file") {
		return fileURLReadings(rest)
	}
	if text == "~" || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, `~\`) {
		if home, err := os.UserHomeDir(); err == nil {
			text = home + text[1:]
		}
	}
	return []string{text, strings.ReplaceAll(text, `'\''`, "'"), shellEscape.ReplaceAllString(text, "$1")}
}

// fileURLReadings takes what follows "file:". It returns nothing for a URL that names another host.
func fileURLReadings(rest string) []string {
	if afterSlashes, hasHost := strings.CutPrefix(rest, "//"); hasHost {
		rest = strings.TrimPrefix(afterSlashes, "localhost")
	}
	if drive := strings.TrimPrefix(rest, "/"); filepath.VolumeName(drive) != "" {
		rest = drive
	} else if !strings.HasPrefix(rest, "/") {
		return nil
	}
	unescaped, err := url.PathUnescape(rest)
	if err != nil {
		return []string{rest}
	}
	return []string{unescaped, rest}
}
