package messages

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"revenant/internal/codec"
)

// foldersName is the name under which the owner's folder counts are stored. The value starts with a
// fingerprint of the mail, which shows whether the counts are still current.
const foldersName = "folder-counts"

// Folders returns the folders that hold messages, sorted by bag and name.
func (r *Reader) Folders(ctx context.Context) ([]Folder, error) {
	folders, err := r.folders.Get(r.view, "", func() ([]Folder, error) {
		if stored, found, err := r.storedFolders(); found || err != nil {
			return stored, err
		}
		return r.countFolders(ctx)
	})
	return slices.Clone(folders), err
}

// storedFolders returns what StoreFolders stored, unless the mail has changed since.
func (r *Reader) storedFolders() (folders []Folder, found bool, err error) {
	stored, found, err := r.view.Recall(foldersName)
	if !found || err != nil || stored.Uint() != r.view.MailFingerprint() {
		return nil, false, err
	}
	for stored.More() {
		f := Folder{Bag: stored.Text(), Folder: stored.Text(), Collection: stored.Text(), Messages: int(stored.Uint())}
		folders = append(folders, f)
	}
	return folders, true, stored.Err()
}

// StoreFolders counts the messages in each folder and stores the result. Counting reads the whole
// list, so it is done after adding and not while the first visitor waits.
func (r *Reader) StoreFolders(ctx context.Context) error {
	if _, found, err := r.storedFolders(); found || err != nil {
		return err
	}
	return r.view.Remember(foldersName, func() (codec.Encoder, error) {
		value := codec.Encoder{}.Uint(r.view.MailFingerprint())
		folders, err := r.countFolders(ctx)
		for _, f := range folders {
			value = value.Text(f.Bag).Text(f.Folder).Text(f.Collection).Uint(uint64(f.Messages))
		}
		return value, err
	})
}

func (r *Reader) countFolders(ctx context.Context) (folders []Folder, err error) {
	counts := map[Folder]int{}
	for listed, err := range r.listedMail(ctx) {
		if err != nil {
			return nil, err
		}
		counts[listed.folder]++
	}
	for folder, count := range counts {
		folder.Messages = count
		folders = append(folders, folder)
	}
	slices.SortFunc(folders, func(x, y Folder) int {
		return cmp.Or(strings.Compare(x.Bag, y.Bag), strings.Compare(x.Folder, y.Folder), strings.Compare(x.Collection, y.Collection))
	})
	return folders, nil
}
