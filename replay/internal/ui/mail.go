package ui

import (
	"cmp"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"revenant/index"
	"revenant/replay/internal/address"
)

const (
	messagesPerPage = 50
	// maxListedFolders bounds the side list. The others are reached by choosing their bag or parent.
	maxListedFolders = 150
)

type mailView struct {
	frame
	index.MailResults
	Asked  index.MailQuery
	Status index.Status
	Bags   []bagChoices
	Pager  pager
}

type bagChoices struct {
	choice
	Path    string
	Folders []choice
}

// private hides a page of mail from the public.
func (u *UI) private(serve handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if u.options.Public {
			return errNoPage
		}
		return serve(w, r)
	}
}

func (u *UI) hasMail() bool { return !u.options.Public && u.archive.HasMail() }

func (u *UI) mailList(w http.ResponseWriter, r *http.Request) error {
	values, page := r.URL.Query(), pageNumber(r)
	v := &mailView{frame: frame{links: linksOf(r), Title: "Mail", OwnsFind: true}}
	v.Asked = index.MailQuery{
		Text: strings.TrimSpace(strings.ToValidUTF8(values.Get("q"), "\uFFFD")), Bag: values.Get("bag"), Folder: values.Get("folder"),
		Collection: v.Collection, Limit: messagesPerPage, Offset: (page - 1) * messagesPerPage,
	}
	if v.Asked.Text != "" { // the status takes longer with every source, and only a search needs it
		v.Status = u.archive.Status()
	}
	folders, err := u.archive.MailFolders(r.Context())
	if err != nil {
		return err
	}
	if v.MailResults, err = u.archive.Mail(r.Context(), v.Asked); err != nil {
		return err
	}
	v.addBags(slices.DeleteFunc(folders, func(f index.MailFolder) bool { return v.Collection != "" && f.Collection != v.Collection }))
	more := len(v.Messages) > 0 && v.Asked.Offset+messagesPerPage < v.Total
	v.Pager = numberedPager(page, more, func(page string) string { return v.href(v.Asked.Bag, v.Asked.Folder, page) })
	u.render(w, http.StatusOK, "mail", v)
	return nil
}

func (v *mailView) href(bag, folder, page string) string {
	return v.Page("/mail", "q", v.Asked.Text, "bag", bag, "folder", folder, "page", page)
}

// addBags takes folders in order of bag. A folder's count includes those beneath it, as its list does.
func (v *mailView) addBags(folders []index.MailFolder) {
	counts, names := map[[2]string]int{}, map[string]int{}
	for _, f := range folders {
		if len(v.Bags) == 0 || v.Bags[len(v.Bags)-1].Path != f.Bag {
			v.Bags = append(v.Bags, bagChoices{Path: f.Bag})
			names[filepath.Base(f.Bag)]++
		}
		v.Bags[len(v.Bags)-1].Count += f.Messages
		for folder := f.Folder; folder != "" && folder != "." && folder != "/"; folder = path.Dir(folder) {
			counts[[2]string{f.Bag, folder}] += f.Messages
		}
	}
	byBag := map[string][]string{}
	for key := range counts {
		chosen := key[0] == v.Asked.Bag && strings.HasPrefix(v.Asked.Folder+"/", strings.TrimPrefix(path.Dir(key[1])+"/", "./"))
		if chosen || len(counts) <= maxListedFolders {
			byBag[key[0]] = append(byBag[key[0]], key[1])
		}
	}
	for i := range v.Bags {
		bag := &v.Bags[i]
		if bag.Label = filepath.Base(bag.Path); names[bag.Label] > 1 {
			bag.Label = filepath.Base(filepath.Dir(bag.Path)) + "/" + bag.Label
		}
		bag.choice = v.filter(bag.Label, bag.Path, "", bag.Count)
		for _, folder := range slices.Sorted(slices.Values(byBag[bag.Path])) {
			bag.Folders = append(bag.Folders, v.filter(folder, bag.Path, folder, counts[[2]string{bag.Path, folder}]))
		}
	}
}

func (v *mailView) filter(label, bag, folder string, count int) choice {
	if v.Asked.Bag == bag && v.Asked.Folder == folder {
		return choice{Label: label, Count: count, Current: true, Href: v.href("", "", "")}
	}
	return choice{Label: label, Count: count, Href: v.href(bag, folder, "")}
}

// Mail gives the addresses of a message.
func (links) Mail(id string) address.Message { return address.Message(id) }

// MailFolder returns the address of the list that holds a message.
func (l links) MailFolder(m index.Message) string {
	return l.Page("/mail", "bag", m.Bag, "folder", m.Folder)
}

func subjectOf(m index.Message) string { return cmp.Or(m.Subject, "(no subject)") }

// senderOf is the name alone, where there is one.
func senderOf(m index.Message) string {
	name, _, _ := strings.Cut(m.From, " <")
	return shorten(cmp.Or(name, "(no sender)"), maxTitle)
}

func folderName(m index.Message) string { return path.Join(filepath.Base(m.Bag), m.Folder) }
