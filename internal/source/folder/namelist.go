package folder

import (
	"fmt"
	"strings"
)

// A nameList counts names of one sort, and keeps the first few as examples for a message.
type nameList struct {
	count int
	first []string
}

const maxExamples = 5

func (t *nameList) add(name string) {
	t.count++
	if t.count <= maxExamples {
		t.first = append(t.first, name)
	}
}

// describe writes, for instance, `2 files left out: "a", "b"`.
func (t *nameList) describe(noun, what string) string {
	quoted := make([]string, len(t.first))
	for i, name := range t.first {
		quoted[i] = fmt.Sprintf("%.200q", name)
	}
	list := strings.Join(quoted, ", ")
	if t.count > maxExamples {
		list += fmt.Sprintf(" and %d more", t.count-maxExamples)
	}
	if t.count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s %s: %s", t.count, noun, what, list)
}
