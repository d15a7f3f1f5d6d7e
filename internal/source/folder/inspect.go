package folder

import (
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"revenant/internal/rows"
	"revenant/internal/source/screen"
)

// window is how many bytes at a file's start, and at its end, are examined to learn what the file is.
const window = screen.HeadSize

var windows = sync.Pool{New: func() any { return new([4 * window]byte) }}

// Inspect determines the file's type, its privacy and what it holds from its content, and its time or
// URL where the content tells them. It reads no more of r than it needs. Several files of a site
// may be inspected at once.
func (f *File) Inspect(r io.Reader) error {
	buffer := windows.Get().(*[4 * window]byte)
	defer windows.Put(buffer)
	n, err := io.ReadFull(r, buffer[:window])
	if err != nil && !isEndOfFile(err, int64(n), f.Size) {
		return err
	}
	head := buffer[:n]
	content := f.decodeHead(head)
	f.MIME = chooseType(f.MIME, f.Name, content)
	if f.MIME == htmlType {
		f.readHTTrackComment(content)
	}
	if screen.IsPacked(f.Name, head) {
		return f.screenPacked(head, r)
	}
	return f.readRest(r, buffer[:], n, f.screenHead(head))
}

// decodeHead returns the start of the content of a file that a downloader left in its content coding, and
// otherwise head itself. A file whose name says that it is compressed was offered so, and stays so.
func (f *File) decodeHead(head []byte) []byte {
	if !isGzip(head) || isBundleName(f.Name) || strings.EqualFold(path.Ext(f.Name), ".svgz") {
		return head
	}
	content := gunzipHead(head, window)
	f.Gzipped = len(content) > 0 && (isTextType(f.MIME) || startsAsPage(content))
	if f.Gzipped {
		return content
	}
	return head
}

// setTime gives a file the exact time that its content tells.
func (f *File) setTime(exact time.Time) {
	f.Time = exact
	f.GuessedTime = false
	f.Precision = rows.ToTheDay
}

// readRest reads on from the n bytes in the buffer, for as long as the file may yet show private
// content or a footer with its date.
func (f *File) readRest(r io.Reader, buffer []byte, n int, searchers []screen.Searcher) error {
	mayHaveFooter := !f.dated && (f.MIME == htmlType || f.MIME == "text/css" || strings.HasSuffix(f.MIME, "javascript"))
	total := int64(n)
	ended := n < window
	for !ended && (mayHaveFooter || (len(searchers) > 0 && f.mayTurnPrivate())) {
		kept := copy(buffer, buffer[n-window:n])
		read, err := io.ReadFull(r, buffer[kept:])
		n = kept + read
		total += int64(read)
		ended = err != nil
		if ended && !isEndOfFile(err, total, f.Size) {
			return err
		}
		for _, search := range searchers {
			if f.mayTurnPrivate() {
				f.keepPrivate(search(buffer[kept-screen.SearchOverlap : n]))
			}
		}
	}
	if !mayHaveFooter {
		return nil
	}
	if archived, ok := waybackFooter(buffer[max(0, n-window):n]); ok {
		f.setTime(archived)
	}
	return nil
}

// isEndOfFile reports whether a read's error means that the file has ended, and not that its stream was cut
// early.
func isEndOfFile(err error, read, size int64) bool {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return read >= size
	}
	return errors.Is(err, io.EOF)
}

var footerDate = regexp.MustCompile(`^FILE ARCHIVED ON\s+(\d{1,2}:\d\d:\d\d)\s+([A-Za-z]{3})\s+(\d{1,2}),\s+(\d{4})` +
	`\s+AND RETRIEVED`)

// waybackFooter reads the capture time from the comment that the Wayback Machine appends.
func waybackFooter(tail []byte) (time.Time, bool) {
	at := bytes.Index(tail, []byte("FILE ARCHIVED ON"))
	if at < 0 {
		return time.Time{}, false
	}
	parts := footerDate.FindSubmatch(tail[at:])
	if parts == nil {
		return time.Time{}, false
	}
	archived, err := time.Parse("15:04:05 Jan 2 2006", string(bytes.Join(parts[1:], []byte(" "))))
	return archived, err == nil
}
