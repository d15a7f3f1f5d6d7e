package watched

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

var errDisk = errors.New("the disk failed")

func TestReaderKeepsAnErrorButNotTheEnd(t *testing.T) {
	whole := &Reader{From: strings.NewReader("abc")}
	if _, err := io.ReadAll(whole); err != nil || whole.Err != nil || whole.Count != 3 {
		t.Errorf("got %v, %+v", err, whole)
	}
	failing := &Reader{From: io.MultiReader(strings.NewReader("ab"), iotest.ErrReader(errDisk))}
	if _, err := io.ReadAll(failing); !errors.Is(err, errDisk) || !errors.Is(failing.Err, errDisk) || failing.Count != 2 {
		t.Errorf("got %v, %+v", err, failing)
	}
}

func TestWriterKeepsItsFirstError(t *testing.T) {
	reader, pipe := io.Pipe()
	reader.CloseWithError(errDisk)
	w := &Writer{To: pipe}
	_, _ = io.WriteString(w, "lost")
	w.To = io.Discard
	if _, err := io.WriteString(w, "later"); !errors.Is(err, errDisk) || w.Count != 0 {
		t.Errorf("got %v, %+v", err, w)
	}
}

func TestReaderAtTellsAFileThatShrankFromItsEnd(t *testing.T) {
	for size, wantErr := range map[int64]error{3: nil, 4: io.EOF} {
		r := &ReaderAt{From: strings.NewReader("abc"), Size: size}
		_, _ = r.ReadAt(make([]byte, 10), 1)
		_, _ = r.ReadAt(make([]byte, 10), -1)
		if !errors.Is(r.Err(), wantErr) {
			t.Errorf("with the size %d: got %v", size, r.Err())
		}
	}
}
