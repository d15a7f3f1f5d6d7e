package screen

import (
	"bytes"
	"regexp"

	"revenant/internal/ascii"
	"revenant/internal/privacy"
)

// secretVariable matches the name of an environment variable that holds a secret.
var secretVariable = regexp.MustCompile(`(?i)(?:passw(?:or)?d|passphrase|secret|token|credentials|` +
	`(?:^|_|db)(?:pass|pwd|pw)|(?:_|api)key)(?:_|\d*$)`)

// startsAsDotenv reports whether the first line of a text that is not a comment sets a variable.
func startsAsDotenv(text []byte) bool {
	line, _ := cutLine(skipComments(text))
	_, _, ok := cutAssignment(line)
	return ok
}

// dotenvReason looks for a line such as DB_PASSWORD=kite. In a text that does not start as a dotenv
// file does, only names in capitals count.
func dotenvReason(file fileName, text []byte) privacy.Reason {
	switch {
	case file.liesIn(phraseFolders):
		return privacy.None
	case startsAsDotenv(text):
		return searchDotenv(text)
	case file.isBrowserCode():
		return privacy.None
	}
	return searchAssignments(text, false)
}

func searchDotenv(text []byte) privacy.Reason {
	return searchAssignments(text, true)
}

func searchAssignments(text []byte, anyCase bool) privacy.Reason {
	for len(text) > 0 {
		var line []byte
		line, text = cutLine(text)
		name, value, ok := cutAssignment(line)
		if !ok || !anyCase && !bytes.Equal(name, bytes.ToUpper(name)) {
			continue
		}
		if secretVariable.Match(name) && isValue(value) || addressWithPassword.Match(value) {
			return privacy.ServerSettings
		}
	}
	return privacy.None
}

// cutAssignment splits a line of the form NAME=value. A line that ends in a semicolon is taken for
// a statement of a script, unless its name is in capitals.
func cutAssignment(line []byte) (name, value []byte, ok bool) {
	line = bytes.TrimPrefix(line, []byte("export "))
	end := 0
	for end < len(line) && (ascii.IsLetter(line[end]) || ascii.IsDigit(line[end]) || line[end] == '_') {
		end++
	}
	name = line[:end]
	value, ok = bytes.CutPrefix(trimSpace(line[end:]), []byte("="))
	if !ok || len(name) == 0 {
		return nil, nil, false
	}
	value = bytes.Trim(value, " \t\"'")
	isStatement := bytes.HasSuffix(value, []byte(";")) && !bytes.Equal(name, bytes.ToUpper(name))
	return name, value, !isStatement
}
