package index

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc64"
	"slices"
	"strings"
	"sync"

	"revenant/index/internal/captures"
)

// mailFoldersKey holds the folders' counts, after the mailState that they were made in. Counting
// reads the whole list, so Add does it ahead of the reader.
const mailFoldersKey = "mail-folders"

// folderCounts keeps the result of MailFolders while the captures and the blocks stay the same.
type folderCounts struct {
	lock    sync.Mutex
	version uint64
	blocks  *blockList
	folders []MailFolder
}

// MailFolders returns the folders that hold messages, by bag and name.
func (a *Archive) MailFolders(ctx context.Context) ([]MailFolder, error) {
	kept := &a.mailFolders
	kept.lock.Lock()
	defer kept.lock.Unlock()
	version, blocks := a.store.Version(), a.blocked.Load()
	if version != kept.version || blocks != kept.blocks {
		folders, err := a.storedFolders(ctx)
		if err != nil {
			return nil, err
		}
		kept.version, kept.blocks, kept.folders = version, blocks, folders
	}
	return slices.Clone(kept.folders), nil
}

var stateTable = crc64.MakeTable(crc64.ECMA)

// mailState changes with anything that the counts depend on.
func (a *Archive) mailState() uint64 {
	state := crc64.Checksum(fmt.Append(nil, a.Blocks()), stateTable)
	var e captures.Encoder
	a.store.EachVisible(func(source *captures.Source, tally captures.Tally) {
		if tally.Private > 0 {
			e = e[:0].Uint(uint64(source.ID)).Int(tally.Private).Int(source.ModTime).Text(source.Path)
			state += crc64.Checksum(e, stateTable)
		}
	})
	return state
}

func (a *Archive) storedFolders(ctx context.Context) (folders []MailFolder, err error) {
	state := a.mailState()
	value, found, err := a.store.Get(captures.Work, mailFoldersKey)
	if err != nil {
		return nil, err
	}
	if d := captures.Decode(value); found && d.Uint() == state {
		for d.More() {
			folders = append(folders, MailFolder{Bag: d.Text(), Folder: d.Text(), Collection: d.Text(), Messages: int(d.Uint())})
		}
		return folders, d.Err()
	}
	if folders, err = a.countFolders(ctx); err != nil || !found && folders == nil || a.mailState() != state {
		return folders, err
	}
	e, batch := captures.Encoder{}.Uint(state), a.store.NewBatch()
	for _, f := range folders {
		e = e.Text(f.Bag).Text(f.Folder).Text(f.Collection).Uint(uint64(f.Messages))
	}
	batch.Set(captures.Work, mailFoldersKey, e)
	return folders, batch.Commit()
}

func (a *Archive) countFolders(ctx context.Context) (folders []MailFolder, err error) {
	counts := map[MailFolder]int{}
	for listed, err := range a.listedMail(ctx) {
		if err != nil {
			return nil, err
		}
		counts[listed.folder]++
	}
	for folder, count := range counts {
		folder.Messages = count
		folders = append(folders, folder)
	}
	slices.SortFunc(folders, func(x, y MailFolder) int {
		return cmp.Or(strings.Compare(x.Bag, y.Bag), strings.Compare(x.Folder, y.Folder), strings.Compare(x.Collection, y.Collection))
	})
	return folders, nil
}
