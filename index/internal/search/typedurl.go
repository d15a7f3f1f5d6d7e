package search

import (
	"context"
	"strings"

	"golang.org/x/text/width"

	"revenant/index/internal/view"
	"revenant/index/urlkey"
)

// typedURL returns the URL that was typed, or "" if the query is not a URL. Text without a scheme or
// "www." is a URL only if its host is archived, because photo.jpg and amazon.com may be words to look for.
func (e *Searcher) typedURL(ctx context.Context, typed string) (string, error) {
	typed = strings.Trim(strings.TrimSpace(typed), "<>")
	if strings.Contains(typed, "．") && !strings.Contains(typed, ".") { // from a Japanese keyboard
		typed = width.Fold.String(typed)
	}
	if strings.HasPrefix(typed, "ttp://") || strings.HasPrefix(typed, "ttps://") { // as Japanese boards write links
		typed = "h" + typed
	}
	lower := strings.ToLower(typed)
	if len(strings.Fields(typed)) != 1 {
		return "", nil
	}
	for _, start := range []string{"http://", "https://", "ftp://", "www."} {
		if rest, ok := strings.CutPrefix(lower, start); ok && strings.Trim(rest, "./*") != "" {
			return urlkey.Normalize(typed), nil
		}
	}
	host, _, _ := strings.Cut(lower, "/")
	name, port, _ := strings.Cut(host, ":")
	isHostName := strings.Contains(name, ".") && !strings.ContainsAny(name, `"@*`) && name[0] != '-'
	isPort := strings.Trim(port, "0123456789") == ""
	if !isHostName || !isPort {
		return "", nil
	}
	archived, err := e.view.Has(ctx, view.Query{Spans: urlkey.Beneath(host)})
	if !archived {
		return "", err
	}
	return urlkey.Normalize(typed), nil
}
