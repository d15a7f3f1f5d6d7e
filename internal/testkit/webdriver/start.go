// Package webdriver runs Firefox and WebKit for tests, with the few WebDriver commands that those need.
//
// Each browser has a throwaway profile, and sends every request, to loopback too, to the proxy that
// it is given. It therefore reaches nothing that the proxy does not let it.
package webdriver

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"

	"revenant/internal/testkit"
)

// An Engine is a kind of browser.
type Engine string

// The engines.
const (
	Firefox Engine = "firefox"
	WebKit  Engine = "webkit"
)

// Programs returns the paths of the two programs that an engine needs: its driver, and Firefox itself
// or a display for WebKit. It skips the test if one is not installed.
func (e Engine) Programs(tb testing.TB) (driver, other string) {
	tb.Helper()
	if e == Firefox {
		return testkit.Program(tb, "geckodriver"), testkit.Program(tb, "firefox-esr", "firefox")
	}
	return testkit.Program(tb, "WebKitWebDriver"), testkit.Program(tb, "Xvfb")
}

// A Browser is a running browser with one window. It may outlast the test that started it.
type Browser struct {
	session   string // the URL of the WebDriver session
	home      string // the folder that holds all that the browser writes
	processes []*exec.Cmd
}

// Start starts a browser whose proxy is at the given host and port. The caller must close it.
func Start(tb testing.TB, engine Engine, proxy string) *Browser {
	tb.Helper()
	driver, other := engine.Programs(tb)
	home, err := os.MkdirTemp("", "revenant-browser") //nolint:usetesting // it outlasts the test
	if err != nil {
		tb.Fatal(err)
	}
	b := &Browser{home: home}
	ports := testkit.FreePorts(tb, 2)
	wanted := capabilities{Proxy: proxySetting{Type: "manual", HTTP: proxy, HTTPS: proxy}}
	if engine == Firefox {
		wanted.Firefox = &firefoxOptions{Binary: other, Args: []string{"-headless"}, Prefs: firefoxPreferences}
		err = b.run(b.command(driver, "--port="+ports[0], "--websocket-port="+ports[1]))
	} else {
		err = b.startWebKit(driver, other, ports[0])
	}
	if err == nil {
		err = b.connect(tb.Context(), "http://"+net.JoinHostPort("127.0.0.1", ports[0]), wanted)
	}
	if err != nil {
		tb.Fatalf("starting %s: %v", engine, errors.Join(err, b.Close()))
	}
	return b
}

type capabilities struct {
	Proxy   proxySetting    `json:"proxy"`
	Firefox *firefoxOptions `json:"moz:firefoxOptions,omitempty"`
}

type proxySetting struct {
	Type  string `json:"proxyType"`
	HTTP  string `json:"httpProxy"`
	HTTPS string `json:"sslProxy"`
}

type firefoxOptions struct {
	Binary string          `json:"binary"`
	Args   []string        `json:"args"`
	Prefs  map[string]bool `json:"prefs"`
}

// firefoxPreferences add to those with which the driver turns off updates, telemetry and the like.
var firefoxPreferences = map[string]bool{
	"network.proxy.allow_hijacking_localhost":                 true,
	"network.proxy.testing_localhost_is_secure_when_hijacked": true,
	"network.proxy.failover_direct":                           false,
	"network.proxy.allow_bypass":                              false,
	"network.captive-portal-service.enabled":                  false,
	"network.connectivity-service.enabled":                    false,
	"network.dns.disablePrefetch":                             true,
	"network.dns.native_https_query":                          false,
	"doh-rollout.enabled":                                     false,
	"dom.push.connection.enabled":                             false,
	"dom.security.https_first":                                false,
	"media.gmp-manager.updateEnabled":                         false,
}

// startWebKit starts WebKit's driver on a display of its own, since WebKit cannot run without one.
func (b *Browser) startWebKit(driver, xvfb, port string) error {
	display := b.command(xvfb, "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24")
	output, err := display.StdoutPipe()
	if err != nil {
		return err
	}
	if err := b.run(display); err != nil {
		return err
	}
	number, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		return fmt.Errorf("waiting for Xvfb: %w", err)
	}
	command := b.command(driver, "--port="+port)
	command.Env = append(command.Env, "DISPLAY=:"+strings.TrimSpace(number), "WEBKIT_DISABLE_DMABUF_RENDERER=1", "NO_AT_BRIDGE=1")
	return b.run(command)
}

// command returns a command that knows nothing of the user's home, desktop or proxy.
func (b *Browser) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.home, "TMPDIR=" + b.home, "LANG=C.UTF-8"}
	return command
}

func (b *Browser) run(command *exec.Cmd) error {
	if err := command.Start(); err != nil {
		return err
	}
	b.processes = append(b.processes, command)
	return nil
}

// connect waits for the driver, and has it start the browser.
func (b *Browser) connect(ctx context.Context, driver string, wanted capabilities) error {
	status := func() (struct{}, error) { return call[struct{}](http.MethodGet, driver+"/status", nil) }
	pause := backoff.NewConstantBackOff(50 * time.Millisecond)
	if _, err := backoff.Retry(ctx, status, backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(time.Minute)); err != nil {
		return err
	}
	request := object{"capabilities": object{"alwaysMatch": wanted}}
	session, err := call[struct{ SessionID string }](http.MethodPost, driver+"/session", request)
	if err != nil {
		return err
	}
	b.session = driver + "/session/" + session.SessionID
	return b.Resize(1200, 800)
}

// Close ends the browser and removes its profile.
func (b *Browser) Close() (err error) {
	if b.session != "" {
		_, err = call[struct{}](http.MethodDelete, b.session, nil)
	}
	for _, command := range b.processes {
		_ = command.Process.Signal(syscall.SIGTERM) // It may have ended already.
		_ = command.Wait()                          // It ends by the signal.
	}
	return errors.Join(err, os.RemoveAll(b.home))
}
