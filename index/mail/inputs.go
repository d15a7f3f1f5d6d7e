package mail

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"revenant/index/internal/bundle"
	"revenant/index/internal/letter"
)

// readPath converts the mail in a file, or in and beneath a folder.
func (e *export) readPath(root string) error {
	info, err := os.Stat(root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		e.lose(root, "does not exist: check the spelling, and that its disk is connected")
	case err != nil:
		e.lose(root, "cannot be read: "+err.Error())
	case info.Mode().IsRegular():
		return e.readFile(root, filepath.Base(root), true)
	case !info.IsDir():
		e.lose(root, "is a pipe or a device: save it to a file and name that")
	default:
		before := e.order.count + e.lost()
		// The final separator has a link to a folder followed.
		err := filepath.WalkDir(root+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
			return e.readEntry(root, name, entry, err)
		})
		if err == nil && e.order.count+e.lost() == before {
			e.lose(root, "holds no EML, mbox or Maildir")
		}
		return err
	}
	return nil
}

func (e *export) readEntry(root, name string, entry fs.DirEntry, err error) error {
	relative, _ := filepath.Rel(root, name) // one is beneath the other
	switch {
	case err != nil:
		e.lose(name, "cannot be read: "+err.Error())
	case entry.IsDir():
		if info, err := entry.Info(); err == nil && relative != "." && os.SameFile(info, e.outInfo) || letter.IsMaildirSpool(os.DirFS(filepath.Dir(name)), entry.Name()) {
			return filepath.SkipDir
		}
	case !entry.Type().IsRegular():
		e.warn(Warning{Path: name, Text: "is a link or a device, and was left out"})
	case !strings.HasPrefix(entry.Name(), "._"):
		return e.readFile(name, filepath.ToSlash(relative), false)
	}
	return e.ctx.Err()
}

func (e *export) readFile(name, relative string, named bool) error {
	file, err := os.Open(name)
	if err != nil {
		e.lose(name, "cannot be read: "+err.Error())
		return nil
	}
	info, err := file.Stat()
	format := letter.Sniff(file, filepath.ToSlash(name))
	switch ending := strings.ToLower(path.Ext(relative)); {
	case err != nil:
		e.lose(name, "cannot be read: "+err.Error())
	case format == letter.Single || format == letter.Mbox:
		return e.convertFile(file, info, letter.FolderOf(relative, format == letter.Mbox))
	case format.Advice() != "":
		e.lose(name, format.Advice())
	case named && isPacked(file, info.Size()):
		e.lose(name, "is packed or compressed: unpack it, and name the result")
	case named && info.Size() == 0:
		e.lose(name, "is empty")
	case named || info.Size() > 0 && (ending == ".eml" || ending == ".mbox"):
		e.lose(name, `is not mail: an EML file begins with header fields, and an mbox with "From "`)
	default:
		if e.summary.Skipped++; len(e.summary.FirstSkipped) < namedSkips {
			e.summary.FirstSkipped = append(e.summary.FirstSkipped, relative)
		}
	}
	return file.Close()
}

func isPacked(file *os.File, size int64) bool {
	return bundle.Sniff(file, size) != bundle.None || strings.EqualFold(filepath.Ext(file.Name()), ".gz")
}
