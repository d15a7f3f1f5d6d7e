package messages

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"revenant/index/internal/mailtable"
)

// maxThread is how many messages of one thread are gathered. Those closest to the given message come first.
const maxThread = 500

// A Thread is the messages that References and In-Reply-To tie together. Each comes after the one
// that it answers, and answers to one message are in order of date.
type Thread struct {
	Replies []Reply
	Cut     bool // the thread has more than 500 messages, and the rest are left out
}

// A Reply is a message in its thread.
type Reply struct {
	Message
	Depth int // how many of its ancestors are in the archive
}

// Thread returns the thread of a message, across bags and folders.
func (r *Reader) Thread(ctx context.Context, m *Message) (Thread, error) {
	entries, cut, err := r.threadEntries(ctx, &m.entry)
	if err != nil {
		return Thread{}, err
	}
	messages := make([]Message, len(entries))
	for i := range entries {
		if messages[i], err = r.message(&entries[i]); err != nil {
			return Thread{}, err
		}
	}
	slices.SortFunc(messages, func(x, y Message) int { return cmp.Or(x.Date.Compare(y.Date), strings.Compare(x.ID, y.ID)) })
	return Thread{Replies: arrange(messages), Cut: cut}, nil
}

// threadEntries gathers a thread breadth first, following every Message-ID that its entries mention.
func (r *Reader) threadEntries(ctx context.Context, start *mailtable.Entry) (entries []mailtable.Entry, cut bool, err error) {
	superseded, err := r.view.Superseded()
	if err != nil {
		return nil, false, err
	}
	entries = []mailtable.Entry{*start}
	followed := map[string]bool{}             // by Message-ID
	listed := map[string]bool{start.ID: true} // by id
	for i := 0; i < len(entries); i++ {
		for _, id := range entries[i].Mentions() {
			if followed[id] {
				continue
			}
			followed[id] = true
			for e, err := range r.view.Mentioning(id) {
				if err := cmp.Or(err, ctx.Err()); err != nil {
					return nil, false, err
				}
				if listed[e.ID] || superseded[e.ID] {
					continue
				}
				if len(entries) == maxThread {
					return entries, true, nil
				}
				entries = append(entries, e)
				listed[e.ID] = true
			}
		}
	}
	return entries, false, nil
}

// arrange puts each message after the one that it answers. The messages must be sorted by date.
func arrange(messages []Message) (replies []Reply) {
	withID := map[string][]int{} // positions in messages, by Message-ID
	answers := map[int][]int{}   // positions in messages, by the position of their parent
	for i := range messages {
		withID[messages[i].entry.MessageID] = append(withID[messages[i].entry.MessageID], i)
	}
	for i := range messages {
		parent := parentOf(&messages[i], messages, withID)
		answers[parent] = append(answers[parent], i)
	}
	placed := make([]bool, len(messages))
	var place func(i, depth int)
	place = func(i, depth int) {
		if placed[i] {
			return
		}
		placed[i] = true
		replies = append(replies, Reply{messages[i], depth})
		for _, answer := range answers[i] {
			place(answer, depth+1)
		}
	}
	for _, i := range answers[noParent] {
		place(i, 0)
	}
	for i := range messages { // Any that are left refer to one another in a circle.
		place(i, 0)
	}
	return replies
}

// noParent is the parent of a message that has no ancestor in the archive.
const noParent = -1

// parentOf returns the position in messages of m's nearest ancestor. If several bags hold that
// ancestor, it prefers the copy in m's own bag.
func parentOf(m *Message, messages []Message, withID map[string][]int) int {
	for _, id := range slices.Backward(m.entry.References) {
		copies := withID[id]
		if copies == nil || id == m.entry.MessageID {
			continue
		}
		for _, i := range copies {
			if messages[i].Bag == m.Bag {
				return i
			}
		}
		return copies[0]
	}
	return noParent
}
