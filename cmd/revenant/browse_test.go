//go:build unix

package main

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"revenant/cmd/revenant/internal/browser"
	"revenant/internal/testkit"
)

func TestTurningOffTheSandboxIsAnnounced(t *testing.T) {
	t.Parallel()
	w := workplace{t: t, dir: t.TempDir()}
	program := filepath.Join(w.dir, "browser")
	w.check(os.WriteFile(program, []byte("#!/bin/sh\necho \"$@\" > flags\n"), 0o755))
	testkit.WriteWARC(t, filepath.Join(w.dir, "a.warc"), testkit.Record{URL: "http://a.test/", Body: "hello"})
	w.run("add", "a.warc")
	isRoot := os.Geteuid() == 0

	output, err := w.command("revenant", "browse", "--browser", program).CombinedOutput()
	w.check(err)
	flags, err := os.ReadFile(filepath.Join(w.dir, "flags"))
	w.check(err)
	if strings.Contains(string(flags), "--no-sandbox") != isRoot || strings.Contains(string(output), browser.SandboxWarning) != isRoot {
		t.Errorf("as user %d, browse passed %s and said %s", os.Geteuid(), flags, output)
	}

	serve := w.command("revenant", "serve", "--listen", "127.0.0.1:0")
	serve.Env = append(serve.Env, browser.Variable+"="+program)
	s := startServer(t, serve)
	_, home, err := get("", "http://"+s.address+"/")
	w.check(err)
	token := regexp.MustCompile(`name="token" value="(\w+)"`).FindStringSubmatch(home)
	if token == nil {
		t.Fatalf("no form in %s", home)
	}
	response, err := http.PostForm("http://"+s.address+"/_/browse", url.Values{"token": {token[1]}})
	w.check(err)
	w.check(response.Body.Close())
	s.interrupt(t)
	if strings.Contains(s.stderr.String(), browser.SandboxWarning) != isRoot {
		t.Errorf("as user %d, the button said %s", os.Geteuid(), s.stderr.String())
	}
}
