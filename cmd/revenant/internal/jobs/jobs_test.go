package jobs

import (
	"bytes"
	"encoding/gob"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"revenant/cmd/revenant/internal/control"
)

// A job that gob cannot send works in a command by itself, and fails only beside a running server.
func TestEveryJobCanBeSentToAnOwner(t *testing.T) {
	var sent []string
	for _, job := range allJobs {
		var wire bytes.Buffer
		if err := gob.NewEncoder(&wire).Encode(&job); err != nil {
			t.Fatalf("sending %T: %v", job, err)
		}
		var received control.Job
		if err := gob.NewDecoder(&wire).Decode(&received); err != nil {
			t.Fatalf("receiving %T: %v", job, err)
		}
		sent = append(sent, reflect.TypeOf(received).Elem().Name())
	}

	files, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	runMethod := regexp.MustCompile(`(?m)^func \((?:\w+ )?\*?(\w+)\) Run\(`)
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range runMethod.FindAllStringSubmatch(string(source), -1) {
			if !slices.Contains(sent, match[1]) {
				t.Errorf("%s in %s is not in allJobs", match[1], file)
			}
		}
	}
}
