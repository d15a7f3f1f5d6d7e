package testkit

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// BrowserOptions sets up the browser of a test. The zero value connects directly.
type BrowserOptions struct {
	// Proxy is the host and port of a proxy for every request, loopback included.
	Proxy string
	// TrustSPKI is the base64 SHA-256 of a public key whose certificates are accepted.
	TrustSPKI string
	// ResolverRules replaces the usual --host-resolver-rules, which resolve loopback names only.
	ResolverRules string
	// Width and Height are the window's; 1200 by 800 if zero.
	Width, Height int
}

// browserLifetime is the time after which the browser is closed, so that a stuck test fails.
const browserLifetime = 3 * time.Minute

// Browser starts a headless Chromium in a throwaway profile, and returns the chromedp context of
// its first tab. chromedp.NewContext opens more. The browser ends with the test.
func Browser(tb testing.TB, o BrowserOptions) context.Context {
	tb.Helper()
	program := Program(tb, "chromium", "chromium-browser", "google-chrome")
	if o.Width == 0 {
		o.Width, o.Height = 1200, 800
	}
	if o.ResolverRules == "" {
		o.ResolverRules = "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1"
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.WindowSize(o.Width, o.Height),
		chromedp.StartTimeout(time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", o.ResolverRules),
		// Frames in processes of their own would be hidden from the tab's events.
		chromedp.Flag("disable-site-isolation-trials", true),
		chromedp.Flag("disable-features", "IsolateSandboxedIframes,Translate,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable"),
	)
	if o.Proxy != "" {
		options = append(options, chromedp.ProxyServer(o.Proxy), chromedp.Flag("proxy-bypass-list", "<-loopback>"))
	}
	if o.TrustSPKI != "" {
		options = append(options, chromedp.Flag("ignore-certificate-errors-spki-list", o.TrustSPKI))
	}

	ctx, cancel := context.WithTimeout(context.Background(), browserLifetime)
	tb.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	tb.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	tb.Cleanup(cancel)
	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank")); err != nil {
		tb.Fatalf("starting %s: %v", program, err)
	}
	return ctx
}

// Screenshot saves what a tab shows as NAME.png in the folder that REVENANT_SCREENSHOTS names, if any.
func Screenshot(tab context.Context, tb testing.TB, name string) {
	tb.Helper()
	dir := os.Getenv("REVENANT_SCREENSHOTS")
	if dir == "" {
		return
	}
	png, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
	if err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, name+".png"), png, 0o600); err != nil {
		tb.Fatal(err)
	}
}
