package repo

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"revenant/index/urlkey"
)

// listTimeMap reads a TimeMap (RFC 7089). Its cursor is the addresses of the pages that are
// known, with a blank line after those that have been read, since pages link both ways.
func (c *Client) listTimeMap(ctx context.Context, original, cursor string, emit func(Copy) error) (string, error) {
	read, waiting := []string(nil), []string{c.address + urlkey.Escape(original)}
	if before, after, found := strings.Cut(cursor, "\n\n"); found {
		read, waiting = strings.Fields(before), strings.Fields(after)
	}
	page := waiting[0]
	read, waiting = append(read, page), waiting[1:]
	err := c.get(ctx, page, original, listing('<', func(body *bufio.Reader) error {
		return eachLink(body, func(l link) error {
			target := urlkey.Escape(urlkey.Resolve(page, l.target))
			switch {
			case l.is("memento"):
				return c.emitMemento(original, target, l.parameters["datetime"], emit)
			case l.is("self"):
				read = append(read, target)
			case l.is("timemap") || l.is("next"):
				kind := l.parameters["type"]
				if (kind == "" || strings.Contains(kind, "link-format")) && hostOf(target) == hostOf(page) && !slices.Contains(waiting, target) {
					waiting = append(waiting, target)
				}
			}
			return nil
		})
	}))
	if err != nil && !errors.Is(err, errNotFound) { // a 404 says that there are no copies
		return "", err
	}
	if waiting = slices.DeleteFunc(waiting, func(page string) bool { return slices.Contains(read, page) }); len(waiting) == 0 {
		return "", nil
	}
	return strings.Join(read, "\n") + "\n\n" + strings.Join(waiting, "\n"), nil
}

func (c *Client) emitMemento(original, address, datetime string, emit func(Copy) error) error {
	date, err := http.ParseTime(datetime)
	if err != nil || urlkey.Key(address) == urlkey.Key(original) || isInternal(address) && !isInternal(c.address) {
		c.manners.Note("Note: " + c.Name + " lists a memento that has no date or is not in an archive: " + address)
		return nil
	}
	if _, inner, found := unwrap(address); found && urlkey.Key(inner) == urlkey.Key(original) {
		original = inner
	}
	return emit(Copy{Repository: c.Name, URL: tidy(original), Time: date.UTC(), Memento: address})
}

// isInternal reports whether an address plainly names this machine or its network. An aggregator
// may send us to other archives, but not there.
func isInternal(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(u.Hostname())
	return strings.HasSuffix("."+u.Hostname(), ".localhost") || err == nil && (ip.IsPrivate() || !ip.IsGlobalUnicast())
}

// A link is one entry of application/link-format.
type link struct {
	target     string
	parameters map[string]string
}

func (l link) is(relation string) bool {
	return slices.Contains(strings.Fields(strings.ToLower(l.parameters["rel"])), relation)
}

var parameter = regexp.MustCompile(`;\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^;\s]*))`)

func eachLink(body *bufio.Reader, visit func(link) error) error {
	entries := bufio.NewScanner(body)
	entries.Split(splitLinks)
	for entries.Scan() {
		entry := strings.TrimSpace(entries.Text())
		if entry == "" {
			continue
		}
		target, rest, closed := strings.Cut(entry, ">")
		if !closed || entry[0] != '<' || !strings.HasPrefix(strings.TrimSpace(rest), ";") || strings.Count(rest, `"`)%2 != 0 {
			return unreadable(errors.New("it is not a whole TimeMap"))
		}
		l := link{target[1:], map[string]string{}}
		for _, match := range parameter.FindAllStringSubmatch(rest, -1) {
			l.parameters[strings.ToLower(match[1])] = match[2] + match[3]
		}
		if err := visit(l); err != nil {
			return err
		}
	}
	if err := entries.Err(); err != nil {
		return unreadable(err)
	}
	return nil
}

// splitLinks splits at the commas that are in neither a URL nor a quoted value.
func splitLinks(data []byte, atEOF bool) (advance int, entry []byte, err error) {
	quoted := false
	for i := bytes.IndexByte(data, '>'); i >= 0 && i < len(data); i++ {
		if data[i] == '"' {
			quoted = !quoted
		} else if data[i] == ',' && !quoted {
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
