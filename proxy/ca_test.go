package proxy_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"revenant/proxy"
)

// TestMain lets a test run this program as a process that only loads a CA.
func TestMain(m *testing.M) {
	dir := os.Getenv("TEST_LOAD_CA")
	if dir == "" {
		os.Exit(m.Run())
	}
	ca, err := proxy.LoadCA(dir)
	if err != nil {
		fmt.Print(err)
		os.Exit(1)
	}
	fmt.Print(ca.SPKIHash())
}

func TestProcessesThatStartTogetherShareOneCA(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	outputs := make([][]byte, 4)
	var processes sync.WaitGroup
	for i := range outputs {
		processes.Go(func() {
			command := exec.Command(os.Args[0])
			command.Env = append(os.Environ(), "TEST_LOAD_CA="+dir)
			outputs[i], _ = command.Output()
		})
	}
	processes.Wait()
	ca, err := proxy.LoadCA(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, output := range outputs {
		if string(output) != ca.SPKIHash() {
			t.Errorf("a process got %q, want %q", output, ca.SPKIHash())
		}
	}
}

func TestKeyIsPrivate(t *testing.T) {
	dir := t.TempDir()
	key := filepath.Join(dir, "ca-key.pem")
	if err := os.WriteFile(key, []byte("left by an interrupted run"), 0o644); err != nil {
		t.Fatal(err)
	}
	ca, err := proxy.LoadCA(dir)
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(key); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the key file: %v, %v", info, err)
	}
	if public, err := os.ReadFile(ca.Path()); err != nil || string(public) != string(ca.PEM()) || strings.Contains(string(public), "PRIVATE") {
		t.Errorf("the certificate file: %q, %v", public, err)
	}

	if err := os.Remove(key); err != nil {
		t.Fatal(err)
	}
	if _, err := proxy.LoadCA(dir); err == nil || !strings.Contains(err.Error(), "delete ca.pem") {
		t.Errorf("a CA that may be trusted must not be replaced silently: %v", err)
	}
}
