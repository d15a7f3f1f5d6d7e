// Package rows defines a capture as the readers of sources produce it and as the index stores it.
package rows

import (
	"crypto/sha256"
	"encoding/binary"
	"time"

	"revenant/index/urlkey"
	"revenant/internal/privacy"
)

// A Row is one capture as the index stores it.
type Row struct {
	Key      string    // URL key; that of a POST includes the request body
	Time     time.Time // whole seconds, in UTC
	URL      string    // as captured
	Status   int
	MIME     string // media type in lower case, without parameters; empty if none was given
	Digest   Digest // of the payload; for a revisit, of the payload it refers to
	Redirect string // the Location header as archived, for a 3xx status
	Flags    Flags
	Place    Place
	Message  string // the id of the mail that it is part of, with the flag Mail
	// Why is the reason for the flag Private, in a row that is not part of a message.
	Why privacy.Reason
	// Recovery is nil unless the recover command fetched the capture.
	Recovery *Recovery

	// Aliases are the keys of other URLs that links may use for this capture. They are indexed
	// when the row is put, and not read back.
	Aliases []string
	// RecordID is the WARC-Record-ID. It is indexed when the row is put, and not read back.
	RecordID string
	// Refers is what a revisit says of its original.
	Refers Reference
}

// PageKey is the key by which the text phase knows the row. That of mail sorts past every URL's.
func (r *Row) PageKey() string {
	if r.Message != "" {
		return "\xff" + r.Message
	}
	return r.Key
}

// KeepPrivate makes the row private for a reason, unless it is private already or the reason is None.
func (r *Row) KeepPrivate(why privacy.Reason) {
	if why != privacy.None && !r.Flags.Has(Private) {
		r.Flags |= Private
		r.Why = why
	}
}

// AnswersLogIn reports whether the row is the answer to a request with a password or a user's token. Its key shows
// that credential, and no server gave that answer to just anyone.
func (r *Row) AnswersLogIn() bool {
	return r.Flags.Has(NotGET) && privacy.ShowsCredential(r.Key, r.URL)
}

// OriginalKey is the URL key under which a revisit's original is looked for. One that names its own
// URL keeps its own key, which may include a request body.
func (r *Row) OriginalKey() string {
	if r.Refers.URL != "" && r.Refers.URL != r.URL {
		return urlkey.Key(r.Refers.URL)
	}
	return r.Key
}

// Flags qualify a capture. Their values are stored.
type Flags uint16

// The flags of a row.
const (
	Revisit      Flags = 1 << iota // the payload is that of another capture
	NotModified                    // a revisit whose digest, if it has one, may not be the payload's
	Fragment                       // only part of the file: a 206, or a payload cut by the crawler
	GuessedTime                    // the time is a file's, not a crawl's
	Recovered                      // a file that a tool saved, which may hold a web archive's additions
	Private                        // shown to the archive's owner only
	NotGET                         // the answer to a POST or another method with a body
	Mail                           // part of a message, or fetched for one
	OpensMail                      // stands for its whole message in the text phase
	HoldsFiles                     // a site's file that is a zip, a tar or compressed
	HoldsRecords                   // a site's file that is a WARC or mail, or a bundle with one of those in it
	YearOnly                       // only the year of the time is known
	MonthOnly                      // only its year and month are known
	Gzipped                        // a site's file that was saved in its content coding
	Snapshot                       // part of a page that a browser saved as one file, and so not as it was served
	Listed                         // taken from another tool's index, so Place has no CRC, and its Length and Size are only rough
)

// Has reports whether any of the given flags is set.
func (f Flags) Has(flags Flags) bool { return f&flags != 0 }

// A Digest is a decoded hash. The zero Digest is no digest.
type Digest struct {
	Algorithm string // "sha1", "sha256", "sha512" or "md5"
	Sum       string // the raw bytes
}

// A Reference names the original of a revisit. Any field may be empty.
type Reference struct {
	URL      string
	Time     time.Time
	RecordID string
}

// Form says how the bytes at a Place are laid out. Its values are stored.
type Form uint8

// The forms of a place.
const (
	Record       Form = iota // a WARC or ARC record, compressed or not
	LooseFile                // a whole file under the source's folder
	StoredFile               // a file's bytes inside a bundle
	DeflatedFile             // a file's raw deflate stream inside a zip
)

// A Location identifies a capture by where it lies. No two rows share one.
type Location struct {
	Source uint32
	Copy   uint32 // 0 for the source itself, else the number of a seekable copy of it
	Offset int64  // from the start of the file or copy; for a site's file, a hash of its name
}

// A Place says where a capture's bytes lie, and how to tell that they are still the same.
type Place struct {
	Location
	Form   Form
	Length int64  // stored bytes
	Base   int64  // where the container or file starts, when it is a member of a bundle
	Name   string // the path inside the folder or bundle, with slashes
	Size   int64  // of the payload without transfer framing, still in its content coding
	CRC    uint32 // CRC-32C of those Size bytes

	// Correction is what to add to a record's Content-Length, where that is wrong.
	Correction int64
	// ModTime is a loose file's, in nanoseconds.
	ModTime int64
	// Fingerprint changes with anything that a listing tells of a site's file. Only rows found
	// by their location have it.
	Fingerprint uint64
}

// FileOffset stands in for the offset of a site's file, which has none. It lies beyond that of any record.
func FileOffset(name string) int64 {
	sum := sha256.Sum256([]byte(name))
	return int64(binary.BigEndian.Uint64(sum[:])>>1 | 1<<62)
}
