package view

import (
	"strings"

	"revenant/index/urlkey"
	"revenant/internal/privacy"
	"revenant/internal/rows"
)

// isSecret reports whether a private file is of a kind that holds keys or passwords. Only a share of its own URL
// publishes such a file.
func isSecret(row *rows.Row) bool {
	if row.Message != "" {
		return false
	}
	if row.AnswersLogIn() {
		return true
	}
	switch row.Why {
	case privacy.Key, privacy.Passwords, privacy.ServerSettings, privacy.ServerSource, privacy.Database,
		privacy.VersionControl, privacy.Backup:
		return true
	case privacy.DotFile:
		// A whole site or crawl that was found in a dot folder has this reason too.
		return strings.Contains(urlkey.Split(row.URL).Path, "/.")
	}
	return false
}

// IsSecret reports whether a capture is published only by a share of its own URL.
func IsSecret(c *Capture) bool { return isSecret(&c.row) }

// NeedsShare reports whether a capture is private, or would be without the shares.
func NeedsShare(c *Capture) bool { return c.Private || c.row.Flags.Has(rows.Private) }
