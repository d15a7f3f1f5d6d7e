// Package bundle reads zip, WACZ and tar files in place, as file systems.
//
// Names are bytes: unlike most of io/fs, a Bundle accepts those that are not UTF-8.
package bundle

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// Limits on a bundle. Its table of members is held in memory; their content never is.
const (
	maxMembers = 5_000_000 // files and folders
	MaxDepth   = 128       // folders in one name
	maxName    = 4096      // bytes in one name
	// maxExpansion bounds the size of all of a zip's members as a multiple of the zip's own.
	// Deflate cannot do better than 1,032 to 1, so only overlapping members or false sizes exceed it.
	maxExpansion = 1100

	maxProblems = 100
)

var errTooManyMembers = fmt.Errorf("it holds more than %d files: unpack it and add the folder", maxMembers)

// An Extent says where a member's bytes lie in the bundle.
type Extent struct {
	Offset   int64
	Length   int64 // the number of bytes stored
	Size     int64 // the size of the content once it is decompressed
	Deflated bool  // the stored bytes are a raw deflate stream
}

// A Bundle is an open zip or tar. It is safe for concurrent use.
type Bundle struct {
	r             io.ReaderAt
	size          int64
	members       map[string]*member
	problems      []error
	extraProblems int // the number of problems beyond maxProblems
}

// Open reads the table of a zip or a plain tar. Damage that spares other members is not an
// error: see Problems.
func Open(r io.ReaderAt, size int64) (*Bundle, error) {
	b := &Bundle{r: r, size: size, members: map[string]*member{".": {name: ".", mode: fs.ModeDir}}}
	var err error
	switch Sniff(r, size) {
	case Zip:
		err = b.readZip()
	case Tar:
		err = b.readTar()
	default:
		err = errors.New("it is neither a zip nor a plain tar")
	}
	if err != nil {
		return nil, err
	}
	for _, m := range b.members {
		slices.SortFunc(m.children, func(a, b *member) int { return strings.Compare(a.name, b.name) })
	}
	if b.extraProblems > 0 {
		b.problems = append(b.problems, fmt.Errorf("%d more members could not be read", b.extraProblems))
	}
	return b, nil
}

// Problems lists what was left out: members that are cut short, encrypted or badly named.
func (b *Bundle) Problems() []error { return b.problems }

// Locate returns where a file's bytes lie. A link shares the extent of its target.
func (b *Bundle) Locate(name string) (Extent, error) {
	m, err := b.follow("locate", name)
	if err != nil {
		return Extent{}, err
	}
	if m.IsDir() {
		return Extent{}, &fs.PathError{Op: "locate", Path: name, Err: errIsFolder}
	}
	return m.extent, nil
}

func (b *Bundle) addProblem(format string, args ...any) {
	if len(b.problems) == maxProblems {
		b.extraProblems++
		return
	}
	b.problems = append(b.problems, fmt.Errorf(format, args...))
}

// add enters m under the name that is stored in the bundle. As in unpacking, a later member
// replaces an earlier one of the same name.
func (b *Bundle) add(stored string, m *member) error {
	name, err := cleanName(stored)
	if err != nil {
		b.addProblem("%.200q was left out: %w", stored, err)
		return nil
	}
	if earlier := b.members[name]; earlier != nil {
		switch {
		case earlier.IsDir() != m.IsDir():
			b.addProblem("%q was left out: it is both a file and a folder", stored)
		case m.IsDir():
			earlier.modTime = m.modTime
		default:
			m.name = earlier.name
			*earlier = *m
		}
		return nil
	}
	if len(b.members) > maxMembers {
		return errTooManyMembers
	}
	if !b.insert(name, m) {
		b.addProblem("%q was left out: its folder is also a file", stored)
	}
	return nil
}

// insert adds m to its folder, creating any folders that are missing. It reports false if one of
// them is a file.
func (b *Bundle) insert(name string, m *member) bool {
	dir := path.Dir(name)
	parent := b.members[dir]
	if parent == nil {
		parent = &member{mode: fs.ModeDir}
		if !b.insert(dir, parent) {
			return false
		}
	}
	if !parent.IsDir() {
		return false
	}
	m.name = path.Base(name)
	b.members[name] = m
	parent.children = append(parent.children, m)
	return true
}

// A member is a file, link or folder. It is its own fs.FileInfo and fs.DirEntry.
type member struct {
	name     string
	mode     fs.FileMode
	modTime  int64 // Unix seconds
	extent   Extent
	target   string // of a symbolic link
	children []*member
}

func (m *member) Name() string               { return m.name }
func (m *member) Size() int64                { return m.extent.Size }
func (m *member) Mode() fs.FileMode          { return m.mode | 0o444 }
func (m *member) Type() fs.FileMode          { return m.mode }
func (m *member) ModTime() time.Time         { return time.Unix(m.modTime, 0).UTC() }
func (m *member) IsDir() bool                { return m.mode.IsDir() }
func (m *member) Sys() any                   { return nil }
func (m *member) Info() (fs.FileInfo, error) { return m, nil }
