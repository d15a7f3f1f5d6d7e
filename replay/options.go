package replay

import (
	"log/slog"

	"revenant/index/period"
	"revenant/replay/internal/ui"
)

// Banner says where pages get the banner and the players.
type Banner int

// The settings of the banner.
const (
	BannerAuto Banner = iota // everywhere but through the proxy
	BannerOn
	BannerOff
)

// Options say how an archive is served.
type Options struct {
	Date       period.Period // the proxy's, until one is set in the UI
	Collection string        // limits the proxy to one collection
	Clean      bool          // remove the advertising that GeoCities injected
	Banner     Banner
	PathsOnly  bool     // never send a browser from a wayback path to a site origin
	PlayerDirs []string // where to look for Ruffle and a SoundFont

	// Loopback says that the listener is on loopback. If it is not, Password or Public is needed.
	Loopback bool
	Port     string   // that clients connect to
	Hosts    []string // the server's names, besides localhost and IP addresses
	Password string   // for the UI and the proxy alike, with any user name
	Public   bool     // hide private captures and file paths; implies ReadOnly
	ReadOnly bool     // let no request change anything

	// Browse opens a URL in a browser that is set to the proxy. If it is nil, the home page has no
	// button for that.
	Browse func(url string) error
	// Recoverer runs the recoveries that are started from the UI. If it is nil, or the server is
	// read-only or beyond loopback, none can be.
	Recoverer Recoverer
	Log       *slog.Logger // nil discards
}

type (
	// A Recoverer fetches lost sites for the UI, since replay itself never dials out.
	Recoverer = ui.Recoverer
	// A RecoveryRequest is the recovery form, as it was filled in.
	RecoveryRequest = ui.RecoveryRequest
	// A RecoveryStatus says how far a recovery has come.
	RecoveryStatus = ui.RecoveryStatus
)
