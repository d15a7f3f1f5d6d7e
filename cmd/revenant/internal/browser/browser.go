// Package browser runs a browser of the Chromium family in a throwaway profile that can reach
// nothing but Revenant's proxy.
package browser

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

const (
	// quitTimeout is how long a browser gets to close before it is killed.
	quitTimeout = 5 * time.Second
	// outputKept is how many bytes of the browser's stderr are kept to explain a failure.
	outputKept = 4 << 10
)

// preferences turns off what would not go through the proxy, or would only fail there.
const preferences = `{"webrtc": {"ip_handling_policy": "disable_non_proxied_udp"}, "net": {"network_prediction_options": 2},
"search": {"suggest_enabled": false}, "translate": {"enabled": false}, "safebrowsing": {"enabled": false}}`

// SandboxWarning is what the user must be told when LacksSandbox is true.
const SandboxWarning = "Warning: the browser's sandbox is turned off, since it cannot start as root with it. " +
	"A hostile archived page could then take over this machine, so run Revenant as an ordinary user if you can."

// LacksSandbox reports whether Start turns off the browser's sandbox. Chromium refuses to run as
// root with it.
func LacksSandbox() bool { return os.Geteuid() == 0 }

// Options say what to run.
type Options struct {
	Program  string   // the browser's path, as Find returns it
	Proxy    string   // the proxy's host and port
	SPKIHash string   // the hash of the proxy's CA, which is accepted for this run and added to no trust store
	URL      string   // the page to open
	Flags    []string // more flags for the browser
}

// A Browser is a running browser.
type Browser struct {
	command *exec.Cmd
	ctx     context.Context
	profile string
	output  tail
}

// Start starts a browser, which is closed when ctx ends. The caller must Wait for it.
func Start(ctx context.Context, o Options) (*Browser, error) {
	profile, err := newProfile()
	if err != nil {
		return nil, fmt.Errorf("cannot make a browser profile: %w", err)
	}
	b := &Browser{ctx: ctx, profile: profile, command: exec.CommandContext(ctx, o.Program, arguments(o, profile)...)}
	b.command.Stderr = &b.output
	b.command.WaitDelay = quitTimeout
	if runtime.GOOS != "windows" {
		b.command.Cancel = func() error { return b.command.Process.Signal(os.Interrupt) }
	}
	if err := b.command.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start %s: %w", o.Program, err), os.RemoveAll(profile))
	}
	return b, nil
}

// Wait returns when the browser has been closed and its profile removed.
func (b *Browser) Wait() error {
	err := b.command.Wait()
	if b.ctx.Err() != nil || errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	} else if err != nil {
		err = fmt.Errorf("%s failed (%w): %s", b.command.Path, err, b.output.lastLines())
	}
	return errors.Join(err, removeProfile(b.profile))
}

func newProfile() (string, error) {
	profile, err := os.MkdirTemp("", "revenant-browser-")
	if err != nil {
		return "", err
	}
	settings := filepath.Join(profile, "Default")
	err = errors.Join(os.Mkdir(settings, 0o700), os.WriteFile(filepath.Join(settings, "Preferences"), []byte(preferences), 0o600))
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(profile))
	}
	return profile, nil
}

// removeProfile keeps trying for a while, since the browser's helper processes outlive it a little.
func removeProfile(profile string) error {
	deadline := time.Now().Add(quitTimeout)
	for {
		err := os.RemoveAll(profile)
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func arguments(o Options, profile string) []string {
	proxyHost, _, _ := net.SplitHostPort(o.Proxy)
	all := []string{
		"--user-data-dir=" + profile,
		"--proxy-server=http://" + o.Proxy,
		"--proxy-bypass-list=<-loopback>",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + proxyHost,
		"--ignore-certificate-errors-spki-list=" + o.SPKIHash,
		// Old sites are http://, and an upgrade would hide which scheme was captured.
		"--disable-features=HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,Translate,MediaRouter",
		"--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--disable-extensions", "--no-first-run", "--no-default-browser-check",
		"--password-store=basic", "--use-mock-keychain",
	}
	if LacksSandbox() {
		all = append(all, "--no-sandbox")
	}
	return append(append(all, o.Flags...), "--", o.URL)
}

// A tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-outputKept):]
	return len(p), nil
}

func (t *tail) lastLines() []byte {
	lines := bytes.Split(bytes.TrimSpace(t.text), []byte("\n"))
	return bytes.Join(lines[max(0, len(lines)-2):], []byte("; "))
}
