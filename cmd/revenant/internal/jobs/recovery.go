package jobs

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"revenant/cmd/revenant/internal/console"
	"revenant/internal/recovery"
)

// The recover command and the UI's recovery page have these defaults in common.
const (
	DefaultRepository = "ia"
	DefaultDelay      = time.Second
	DefaultBudget     = 1000
)

// RecoveryInput holds the options of a recovery that need parsing, as the user typed them.
type RecoveryInput struct {
	Repositories []string
	Dates        string
	Prefer       string // "original" or "newest"
	Delay        string // a duration, or a number of seconds
	Missing      bool
	Sources      SourceOptions // Sources says how the recovered WARC is added.
}

// Apply parses the input into o, and checks the result.
func (in *RecoveryInput) Apply(o *recovery.Options) (err error) {
	o.Repositories = strings.Join(in.Repositories, ",")
	o.PreferNewest = in.Prefer == "newest"
	// A final star is how the Wayback Machine asks for a whole site.
	url, starred := strings.CutSuffix(PastedURL(o.URL), "*")
	o.URL = url
	o.Recursive = o.Recursive || starred
	if in.Missing && o.Complete {
		return errors.New("--missing takes only what is linked: for all that is listed, use -c alone")
	}
	if in.Dates != "" {
		if o.Dates, err = recovery.ParseDates(in.Dates); err != nil {
			return fmt.Errorf("--dates: %w", err)
		}
	}
	delay := in.Delay
	if _, err := strconv.ParseFloat(delay, 64); err == nil {
		delay += "s"
	}
	if o.Delay, err = time.ParseDuration(delay); err != nil {
		return fmt.Errorf("--delay: %q is not a time such as 2s or 500ms", in.Delay)
	}
	return errors.Join(o.Validate(), in.Sources.Validate())
}

// IdentifyRecovery sets a recovery's User-Agent, and the folder in which all of the user's
// recoveries count their requests against the budget.
func IdentifyRecovery(o *recovery.Options, userAgent, configDir string) {
	o.UserAgent = userAgent
	o.BudgetDir = filepath.Join(configDir, "requests")
}

// DescribeRecovery says in a sentence or two what a recovery did.
func DescribeRecovery(r *recovery.Result) string {
	text := "Recovered " + console.Count(r.Recovered, "URL")
	if r.WARC != "" {
		text += " into " + r.WARC
	}
	if r.Kept > 0 {
		text += "; " + humanize.Comma(int64(r.Kept)) + " kept from earlier runs"
	}
	if r.Trapped > 0 {
		text += "; " + humanize.Comma(int64(r.Trapped)) + " left in crawler traps"
	}
	if r.Queued > 0 {
		text += "; at least " + humanize.Comma(int64(r.Queued)) + " to go"
	}
	text += "; " + humanize.Comma(int64(r.Missing)) + " missing."
	if r.Summary != "" {
		text += " The summary is " + r.Summary + "."
	}
	return text
}

// DescribeUnlinked ends a sentence about the URLs that only a complete recovery would take.
func DescribeUnlinked(r *recovery.Result) string {
	return console.Count(r.Unlinked, "more listed URL") + " that no link leads to."
}
