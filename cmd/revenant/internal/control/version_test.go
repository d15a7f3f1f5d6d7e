package control

import (
	"encoding/gob"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"revenant/index"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var otherVersions = map[string]string{"v1.0": "Revenant v1.0", "": "an earlier Revenant that does not tell its version"}

func TestAClientRefusesAnOwnerOfAnotherVersion(t *testing.T) {
	dir := t.TempDir()
	runWaiting(t, dir)
	c, err := readContact(dir)
	check(t, err)
	for version, name := range otherVersions {
		c.Version = version
		content, err := json.Marshal(c)
		check(t, err)
		check(t, os.WriteFile(filepath.Join(dir, contactFile), content, 0o600))
		out := &recorder{}
		err = Run(t.Context(), dir, index.Open, &echoJob{Text: "ran"}, out)
		want := "is open in " + name + ", and this command is Revenant v2.0: stop the other one"
		if err == nil || !strings.Contains(err.Error(), want) || out.String() != "" {
			t.Errorf("got %q and %v, want the error %q", out.String(), err, want)
		}
	}
}

func TestAnOwnerRefusesAClientOfAnotherVersion(t *testing.T) {
	dir := t.TempDir()
	runWaiting(t, dir)
	c, err := readContact(dir)
	check(t, err)
	for version, name := range otherVersions {
		conn, err := connect(c)
		check(t, err)
		check(t, gob.NewEncoder(conn).Encode(request{Version: version, Job: &echoJob{Text: "ran"}}))
		ran, err := relay(gob.NewDecoder(conn), &recorder{})
		check(t, conn.Close())
		want := "is open in Revenant v2.0, and this command is " + name + ": stop the other one"
		exit, isExit := errors.AsType[*Exit](err)
		if ran || !isExit || exit.Status != 1 || !strings.Contains(exit.Message, want) {
			t.Errorf("got %v, want the error %q", err, want)
		}
	}
}
