package mail

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"revenant/internal/mail/mailformat"
	"revenant/internal/source/bundle"
)

// readPath converts the mail in a file, or in and beneath a folder.
func (e *export) readPath(root string) error {
	info, err := os.Stat(root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		e.warnLost(root, "does not exist: check the spelling, and that its disk is connected")
	case err != nil:
		e.warnLost(root, "cannot be read: "+err.Error())
	case info.Mode().IsRegular():
		return e.readFile(root, filepath.Base(root), true)
	case !info.IsDir():
		e.warnLost(root, "is a pipe or a device: save it to a file and name that")
	default:
		before := e.order.count + e.lostCount()
		// The final separator makes WalkDir follow root if that is a symbolic link.
		err := filepath.WalkDir(root+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
			return e.readEntry(root, name, entry, err)
		})
		if err == nil && e.order.count+e.lostCount() == before {
			e.warnLost(root, "holds no EML, mbox or Maildir")
		}
		return err
	}
	return nil
}

func (e *export) readEntry(root, name string, entry fs.DirEntry, err error) error {
	relative, _ := filepath.Rel(root, name) // It cannot fail, since name lies beneath root.
	switch {
	case err != nil:
		e.warnLost(name, "cannot be read: "+err.Error())
	case entry.IsDir():
		info, err := entry.Info()
		isOutput := err == nil && relative != "." && os.SameFile(info, e.outInfo)
		if isOutput || mailformat.IsMaildirSpool(os.DirFS(filepath.Dir(name)), entry.Name()) {
			return filepath.SkipDir
		}
	case !entry.Type().IsRegular():
		e.warn(Warning{Path: name, Text: "is a link or a device, and was left out"})
	case !strings.HasPrefix(entry.Name(), "._"): // In such files macOS keeps the metadata of others.
		return e.readFile(name, filepath.ToSlash(relative), false)
	}
	return e.ctx.Err()
}

// readFile converts a file if it is mail. Any other file is a warning if the user named it or if
// its ending promises mail, and is otherwise only counted.
func (e *export) readFile(name, relative string, named bool) error {
	file, err := os.Open(name)
	if err != nil {
		e.warnLost(name, "cannot be read: "+err.Error())
		return nil
	}
	info, err := file.Stat()
	format := mailformat.Sniff(file, filepath.ToSlash(name))
	ending := strings.ToLower(path.Ext(relative))
	switch {
	case err != nil:
		e.warnLost(name, "cannot be read: "+err.Error())
	case format == mailformat.Single || format == mailformat.Mbox:
		return e.convertFile(file, info, mailformat.FolderOf(relative, format == mailformat.Mbox))
	case format.Advice() != "":
		e.warnLost(name, format.Advice())
	case named && isPacked(file, info.Size()):
		e.warnLost(name, "is packed or compressed: unpack it, and name the result")
	case named && info.Size() == 0:
		e.warnLost(name, "is empty")
	case named || info.Size() > 0 && (ending == ".eml" || ending == ".mbox"):
		e.warnLost(name, `is not mail: an EML file begins with header fields, and an mbox with "From "`)
	default:
		e.summary.Skipped++
		if len(e.summary.FirstSkipped) < namedSkips {
			e.summary.FirstSkipped = append(e.summary.FirstSkipped, relative)
		}
	}
	return file.Close()
}

func isPacked(file *os.File, size int64) bool {
	return bundle.Sniff(file, size) != bundle.None || strings.EqualFold(filepath.Ext(file.Name()), ".gz")
}
