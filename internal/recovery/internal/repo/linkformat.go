package repo

import (
	"bufio"
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// A link is one entry of application/link-format.
type link struct {
	target     string
	parameters map[string]string
}

func (l link) is(relation string) bool {
	return slices.Contains(strings.Fields(strings.ToLower(l.parameters["rel"])), relation)
}

var parameter = regexp.MustCompile(`;\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^;\s]*))`)

func eachLink(body *bufio.Reader, visit func(link) error) error {
	entries := bufio.NewScanner(body)
	entries.Split(splitLinks)
	for entries.Scan() {
		entry := strings.TrimSpace(entries.Text())
		if entry == "" {
			continue
		}
		target, rest, closed := strings.Cut(entry, ">")
		hasTarget := closed && entry[0] == '<'
		hasWholeParameters := strings.HasPrefix(strings.TrimSpace(rest), ";") && strings.Count(rest, `"`)%2 == 0
		if !hasTarget || !hasWholeParameters {
			return unreadable(errors.New("it is not a whole TimeMap"))
		}
		l := link{target[1:], map[string]string{}}
		for _, match := range parameter.FindAllStringSubmatch(rest, -1) {
			l.parameters[strings.ToLower(match[1])] = match[2] + match[3]
		}
		if err := visit(l); err != nil {
			return err
		}
	}
	if err := entries.Err(); err != nil {
		return unreadable(err)
	}
	return nil
}

// splitLinks splits at the commas that are in neither a URL nor a quoted value.
func splitLinks(data []byte, atEOF bool) (advance int, entry []byte, err error) {
	quoted := false
	for i := bytes.IndexByte(data, '>'); i >= 0 && i < len(data); i++ {
		if data[i] == '"' {
			quoted = !quoted
		} else if data[i] == ',' && !quoted {
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
