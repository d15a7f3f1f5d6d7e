package screen

import (
	"strings"
)

// maxNesting bounds the sections that lie one inside another.
const maxNesting = 32

// A directive is a line of an .htaccess file, or a section with the lines in it.
type directive struct {
	name     string // name is in lower case. The name of a section starts with <.
	args     []string
	children []*directive
}

func (d *directive) arg(i int) string {
	if i < len(d.args) {
		return d.args[i]
	}
	return ""
}

// hasArg reports whether any argument before a comment is one of the words, in any letter case.
func (d *directive) hasArg(words ...string) bool {
	for _, arg := range d.args {
		if strings.HasPrefix(arg, "#") {
			break
		}
		for _, word := range words {
			if strings.EqualFold(strings.Trim(arg, ";,"), word) {
				return true
			}
		}
	}
	return false
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\ufeff", "")
	// A backslash at the end of a line joins it to the next.
	continuations = strings.NewReplacer("\\\n", " ")
)

// parseDirectives reads the syntax of an .htaccess file. The file is well formed if every section
// is closed, and in the right order.
func parseDirectives(text string) (directives []*directive, wellFormed bool) {
	top := &directive{}
	open := []*directive{top}
	wellFormed = true
	for line := range strings.Lines(continuations.Replace(lineEnds.Replace(text))) {
		line = strings.TrimSpace(line)
		isSection := strings.HasPrefix(line, "<")
		if isSection {
			line = line[:max(strings.LastIndexByte(line, '>'), 0)] + " "
		}
		words := splitWords(line)
		if len(words) == 0 || strings.HasPrefix(line, "#") {
			wellFormed = wellFormed && !isSection
			continue
		}
		next := &directive{name: strings.ToLower(words[0]), args: words[1:]}
		parent := open[len(open)-1]
		switch {
		case !strings.HasPrefix(line, "</"):
			parent.children = append(parent.children, next)
			if isSection {
				open = append(open, next)
			}
		case parent.name == "<"+next.name[len("</"):]:
			open = open[:len(open)-1]
		default:
			wellFormed = false
		}
		if len(open) > maxNesting {
			return top.children, false
		}
	}
	return top.children, wellFormed && len(open) == 1
}

// splitWords cuts a line at spaces that are neither quoted nor escaped.
func splitWords(line string) []string {
	var words []string
	for {
		line = strings.TrimLeft(line, " \t")
		if line == "" {
			return words
		}
		ends := " \t"
		if line[0] == '"' || line[0] == '\'' {
			ends = line[:1]
			line = line[1:]
		}
		end := 0
		for end < len(line) && strings.IndexByte(ends, line[end]) < 0 {
			if line[end] == '\\' {
				end++
			}
			end++
		}
		words = append(words, line[:min(end, len(line))])
		line = line[min(end+1, len(line)):]
	}
}
