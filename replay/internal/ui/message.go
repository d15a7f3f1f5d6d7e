package ui

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	"revenant/index"
	walk "revenant/index/links"
	"revenant/index/warc"
	"revenant/replay/internal/rewrite"
)

const (
	maxAbsentListed = 50
	maxThreadIndent = 6
	// Of each message in a thread, so many characters are shown; and of so many messages at all.
	maxThreadText  = 3000
	maxThreadTexts = 100
)

type messageView struct {
	frame
	Message index.Message
	Header  []warc.Field
	Absent  []absentResource
	Replies []threadItem
	Cut     bool
}

// An absentResource is an image or a style that a body wants and its WARC lacks.
type absentResource struct {
	URL    string
	Status int // of the refusal; 0 if it was never fetched
}

type threadItem struct {
	index.Reply
	Indent  int
	Current bool
	Text    string
}

func (u *UI) openMessage(r *http.Request) (*messageView, error) {
	m, err := u.archive.Message(r.PathValue("id"))
	switch {
	case errors.Is(err, index.ErrNoMessage):
		return nil, &refusal{http.StatusNotFound, "There is no such message", "Its source may have been removed. The Mail page lists all that there are."}
	case errors.Is(err, index.ErrMessageBlocked):
		return nil, &refusal{http.StatusUnavailableForLegalReasons, "This message is withheld", "The archive's keeper has blocked it."}
	case err != nil:
		return nil, err
	}
	thread, err := u.archive.Thread(r.Context(), &m)
	v := &messageView{frame: frame{links: linksOf(r), Title: shorten(subjectOf(m), maxTitle)}, Message: m, Cut: thread.Cut}
	for _, reply := range thread.Replies {
		v.Replies = append(v.Replies, threadItem{Reply: reply, Indent: min(reply.Depth, maxThreadIndent), Current: reply.ID == m.ID})
	}
	return v, err
}

func (u *UI) message(w http.ResponseWriter, r *http.Request) error {
	v, err := u.openMessage(r)
	if err != nil {
		return err
	}
	body, err := u.archive.MessageBody(r.Context(), &v.Message, nil)
	if err != nil {
		return err
	}
	if v.Absent, err = u.absentResources(&v.Message, body); err != nil {
		return err
	}
	v.Header, _ = u.archive.MessageHeader(r.Context(), &v.Message) // one that cannot be parsed is among its warnings
	w.Header().Set("Content-Security-Policy", w.Header().Get("Content-Security-Policy")+"; frame-src 'self'")
	u.render(w, http.StatusOK, "message", v)
	return nil
}

func (u *UI) absentResources(m *index.Message, body []byte) (absent []absentResource, failure error) {
	const maxChecked = 1000
	seen := map[string]bool{}
	err := walk.Walker{Base: rewrite.MailBase, Visit: func(link walk.Link) (string, bool) {
		if !link.Kind.Embedded() || link.Kind == walk.Script || seen[link.URL] || len(seen) == maxChecked || len(absent) == maxAbsentListed {
			return "", false
		}
		seen[link.URL] = true
		c, _, err := u.archive.Enclosed(m, link.URL)
		if failure = errors.Join(failure, err); c.Status/100 != 2 {
			absent = append(absent, absentResource{strings.TrimPrefix(link.URL, rewrite.MailBase), c.Status})
		}
		return "", false
	}}.HTML(io.Discard, bytes.NewReader(body))
	return absent, errors.Join(failure, err)
}

func (u *UI) thread(w http.ResponseWriter, r *http.Request) error {
	v, err := u.openMessage(r)
	if err != nil {
		return err
	}
	for i := range v.Replies[:min(len(v.Replies), maxThreadTexts)] {
		text, err := u.archive.MessageText(r.Context(), &v.Replies[i].Message)
		if err != nil { // the rest of the thread is still of use
			text = "(" + u.explain(err).title + ".)"
		}
		v.Replies[i].Text = shorten(text, maxThreadText)
	}
	u.render(w, http.StatusOK, "thread", v)
	return nil
}
