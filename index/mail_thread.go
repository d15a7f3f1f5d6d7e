package index

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"revenant/index/internal/mailbox"
)

// maxThread is how many messages of one thread are gathered, those nearest the one asked for first.
const maxThread = 500

// A Thread is the messages that References and In-Reply-To tie together. Each comes after the one
// that it answers, and answers to one message are in order of date.
type Thread struct {
	Replies []Reply
	Cut     bool // it has more than these 500
}

// A Reply is a message in its thread.
type Reply struct {
	Message
	Depth int // how many of its ancestors are in the archive
}

// Thread returns the thread of a message, across bags and folders.
func (a *Archive) Thread(ctx context.Context, m *Message) (Thread, error) {
	entries, cut, err := a.threadEntries(ctx, &m.entry)
	if err != nil {
		return Thread{}, err
	}
	messages := make([]Message, len(entries))
	for i := range entries {
		if messages[i], err = a.message(&entries[i]); err != nil {
			return Thread{}, err
		}
	}
	slices.SortFunc(messages, func(x, y Message) int { return cmp.Or(x.Date.Compare(y.Date), strings.Compare(x.ID, y.ID)) })
	return Thread{Replies: arrange(messages), Cut: cut}, nil
}

func (a *Archive) threadEntries(ctx context.Context, start *mailbox.Entry) (entries []mailbox.Entry, cut bool, err error) {
	superseded, err := a.supersededMail()
	if err != nil {
		return nil, false, err
	}
	entries = []mailbox.Entry{*start}
	blocks, followed, listed := a.blocked.Load(), map[string]bool{}, map[string]bool{start.ID: true}
	for i := 0; i < len(entries); i++ {
		for _, id := range entries[i].Mentions() {
			if followed[id] {
				continue
			}
			followed[id] = true
			for e, err := range a.mailbox().Mentioning(id) {
				if err := cmp.Or(err, ctx.Err()); err != nil {
					return nil, false, err
				}
				if source, found := a.store.Source(e.Source); !found || !source.Visible() || listed[e.ID] || superseded[e.ID] || blocks.withholds(&e.Line) {
					continue
				}
				if len(entries) == maxThread {
					return entries, true, nil
				}
				entries, listed[e.ID] = append(entries, e), true
			}
		}
	}
	return entries, false, nil
}

// arrange takes messages in order of date.
func arrange(messages []Message) (replies []Reply) {
	const top = -1
	withID, answers := map[string][]int{}, map[int][]int{}
	for i := range messages {
		withID[messages[i].entry.MessageID] = append(withID[messages[i].entry.MessageID], i)
	}
	for i := range messages {
		parent := top
		for _, id := range messages[i].entry.References {
			// Of a message that several bags hold, the copy in the same bag is the parent.
			if copies := withID[id]; copies != nil && id != messages[i].entry.MessageID {
				parent = copies[max(0, slices.IndexFunc(copies, func(c int) bool { return messages[c].Bag == messages[i].Bag }))]
			}
		}
		answers[parent] = append(answers[parent], i)
	}
	placed := make([]bool, len(messages))
	var place func(i, depth int)
	place = func(i, depth int) {
		if placed[i] {
			return
		}
		placed[i], replies = true, append(replies, Reply{messages[i], depth})
		for _, answer := range answers[i] {
			place(answer, depth+1)
		}
	}
	for _, i := range answers[top] {
		place(i, 0)
	}
	for i := range messages { // What is left refers in a circle.
		place(i, 0)
	}
	return replies
}
