package index

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"path"
	"path/filepath"
	"strings"

	"revenant/index/internal/captures"
	"revenant/index/internal/letter"
	"revenant/index/internal/mailbox"
)

// A MailQuery asks for one page of messages. Its empty fields select all.
type MailQuery struct {
	Text       string // a search
	Bag        string // a Message.Bag, or its last names
	Folder     string // with those beneath it
	Collection string
	Limit      int // 0 means 50; at most 1,000
	Offset     int
}

// MailResults is one page of messages, the newest first.
type MailResults struct {
	Total      int
	TotalExact bool
	Messages   []Message
	Hint       string // as in SearchResults
}

// A MailFolder counts the messages that lie directly in one folder.
type MailFolder struct {
	Bag, Folder, Collection string
	Messages                int
}

const defaultMessages = 50

func (q *MailQuery) selects(f *MailFolder) bool {
	bag, folder := filepath.ToSlash(f.Bag), strings.Trim(q.Folder, "/")
	return (q.Collection == "" || q.Collection == f.Collection) &&
		(q.Bag == "" || q.Bag == f.Bag || strings.HasSuffix(bag, "/"+filepath.ToSlash(q.Bag))) &&
		(folder == "" || folder == f.Folder || strings.HasPrefix(f.Folder, folder+"/"))
}

// Mail lists messages. Blocked ones are never among them.
func (a *Archive) Mail(ctx context.Context, q MailQuery) (MailResults, error) {
	if q.Limit <= 0 {
		q.Limit = defaultMessages
	}
	if q.Limit = min(q.Limit, maxHits); strings.TrimSpace(q.Text) != "" {
		return a.searchMail(ctx, &q)
	}
	folders, err := a.MailFolders(ctx)
	if err != nil {
		return MailResults{}, err
	}
	results := MailResults{TotalExact: true}
	for _, f := range folders {
		if q.selects(&f) {
			results.Total += f.Messages
		}
	}
	skip, wanted := q.Offset, min(q.Limit, results.Total-max(q.Offset, 0))
	for listed, err := range a.listedMail(ctx) {
		if err != nil || len(results.Messages) >= wanted {
			return results, err
		}
		if !q.selects(&listed.folder) {
			continue
		}
		if skip--; skip >= 0 {
			continue
		}
		if err := a.addMessage(&results, listed.id); err != nil {
			return results, err
		}
	}
	return results, nil
}

// addMessage leaves out a message that has been removed or blocked meanwhile.
func (a *Archive) addMessage(results *MailResults, id string) error {
	m, err := a.Message(id)
	if err == nil {
		results.Messages = append(results.Messages, m)
	} else if !isMessageGone(err) {
		return err
	}
	return nil
}

func isMessageGone(err error) bool {
	return errors.Is(err, ErrNoMessage) || errors.Is(err, ErrMessageBlocked)
}

type listedMessage struct {
	id     string
	folder MailFolder
}

// listedMail yields the messages that can be shown, the newest first.
func (a *Archive) listedMail(ctx context.Context) iter.Seq2[listedMessage, error] {
	return func(yield func(listedMessage, error) bool) {
		superseded, err := a.supersededMail()
		if err != nil {
			yield(listedMessage{}, err)
			return
		}
		blocks := a.blocked.Load()
		for line, err := range a.mailbox().Lines() {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				yield(listedMessage{}, err)
				return
			}
			source, found := a.store.Source(line.Source)
			if found && source.Visible() && !superseded[line.ID] && !blocks.withholds(&line) && !yield(listedMessage{line.ID, folderOf(&source, &line)}, nil) {
				return
			}
		}
	}
}

// HasMail reports whether there is a message to show. Every page asks, so it does not find out
// which are superseded.
func (a *Archive) HasMail() bool {
	blocks := a.blocked.Load()
	for line, err := range a.mailbox().Lines() {
		if err != nil { // Listing the mail gives the cause.
			return false
		}
		if source, found := a.store.Source(line.Source); found && source.Visible() && !blocks.withholds(&line) {
			return true
		}
	}
	return false
}

func folderOf(source *captures.Source, line *mailbox.Line) MailFolder {
	bag, folder := placeOf(source, line)
	return MailFolder{Bag: bag, Folder: folder, Collection: source.Collection}
}

// placeOf works from the source's path, so that bag and folder follow it when it is relocated.
func placeOf(source *captures.Source, line *mailbox.Line) (bag, folder string) {
	file := filepath.ToSlash(source.Path)
	end := len(file)
	if line.Member != "" {
		file += "/" + line.Member
	} else {
		for range source.Depth + 1 {
			end = max(0, strings.LastIndexByte(file[:end], '/'))
		}
	}
	bag, name := file[:end], file[end+1:]
	if root, inside, found := cutBag(file); found {
		_, name, _ = strings.Cut(strings.TrimPrefix(inside, "data/"), "/")
		bag = root
	}
	if folder = letter.FolderOf(name, line.Mbox); line.Subfolder != "" {
		folder = path.Join(folder, line.Subfolder)
	}
	return filepath.FromSlash(cmp.Or(bag, "/")), folder
}
