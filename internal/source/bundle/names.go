package bundle

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"
)

// cleanName turns a stored name into a path within the bundle, or says why the name is not
// acceptable.
func cleanName(stored string) (string, error) {
	if len(stored) > maxName {
		return "", fmt.Errorf("its name is longer than %d bytes", maxName)
	}
	name := path.Clean(strings.TrimLeft(stored, "/"))
	switch {
	case name == ".." || strings.HasPrefix(name, "../"):
		return "", errors.New("its name leads out of the bundle")
	case strings.Count(name, "/") > MaxDepth:
		return "", fmt.Errorf("it lies more than %d folders deep", MaxDepth)
	}
	return name, nil
}

// ToSlashes turns the backslashes of a Windows path into slashes. It keeps a backslash that is the
// second byte of a Shift_JIS character.
func ToSlashes(name string) string {
	if utf8.ValidString(name) {
		return strings.ReplaceAll(name, `\`, "/")
	}
	out := []byte(name)
	for i := 0; i < len(out); i++ {
		switch c := out[i]; {
		case c == '\\':
			out[i] = '/'
		case 0x81 <= c && c <= 0x9f, 0xe0 <= c && c <= 0xfc:
			i++
		}
	}
	return string(out)
}

// unixName reads a name that is marked as coming from Unix, which some Windows tools also do. Its
// backslashes are taken as folder separators, unless it contains a slash or a character that
// Windows forbids.
func unixName(stored string) string {
	if strings.ContainsAny(strings.TrimPrefix(stored, "./"), `/?*"<>`) {
		return stored
	}
	return ToSlashes(stored)
}
