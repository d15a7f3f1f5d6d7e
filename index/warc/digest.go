package warc

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"io"
	"strings"

	"github.com/nlnwa/gowarc/v3"
)

var algorithms = map[string]struct {
	name string
	size int
	new  func() hash.Hash
}{
	"md5":    {"md5", md5.Size, md5.New},
	"sha1":   {"sha1", sha1.Size, sha1.New},
	"sha256": {"sha256", sha256.Size, sha256.New},
	"sha512": {"sha512", sha512.Size, sha512.New},
}

var (
	unpaddedBase32   = base32.StdEncoding.WithPadding(base32.NoPadding)
	toStandardBase64 = strings.NewReplacer("-", "+", "_", "/")
)

// ParseDigest decodes a digest in hex, base32 or either base64, labelled as in "sha1:" or
// "SHA-256:". One without a label is SHA-1. The algorithm is "md5", "sha1", "sha256" or "sha512";
// for anything else both results are empty.
func ParseDigest(text string) (algorithm string, sum []byte) {
	label, value, labelled := strings.Cut(strings.TrimPrefix(text, "urn:"), ":")
	if !labelled {
		label, value = "sha1", label
	}
	known, ok := algorithms[strings.ReplaceAll(strings.ToLower(label), "-", "")]
	if !ok {
		return "", nil
	}
	var err error
	value = strings.TrimRight(trimBlanks(value), "=")
	switch len(value) {
	case hex.EncodedLen(known.size):
		sum, err = hex.DecodeString(value)
	case unpaddedBase32.EncodedLen(known.size):
		sum, err = unpaddedBase32.DecodeString(strings.ToUpper(value))
	default:
		sum, err = base64.RawStdEncoding.DecodeString(toStandardBase64.Replace(value))
	}
	if err != nil || len(sum) != known.size {
		return "", nil
	}
	return known.name, sum
}

// NewHash returns a new hash. The algorithm must be one that ParseDigest returns.
func NewHash(algorithm string) hash.Hash { return algorithms[algorithm].new() }

// A digestCheck hashes bytes in order to compare them with a recorded digest. A nil *digestCheck
// stands for an absent or unreadable digest: it neither matches nor mismatches.
type digestCheck struct {
	hash.Hash
	algorithm string
	sum       []byte
}

func newDigestCheck(recorded string) *digestCheck {
	algorithm, sum := ParseDigest(recorded)
	if sum == nil {
		return nil
	}
	return &digestCheck{algorithms[algorithm].new(), algorithm, sum}
}

func (c *digestCheck) writer() io.Writer {
	if c == nil {
		return io.Discard
	}
	return c
}

func (c *digestCheck) matches() bool { return c != nil && string(c.Sum(nil)) == string(c.sum) }

// mismatch returns an error if there is a recorded digest and the bytes do not match it.
func (c *digestCheck) mismatch() error {
	if c == nil || c.matches() {
		return nil
	}
	return &gowarc.DigestError{
		Algorithm: c.algorithm,
		Expected:  unpaddedBase32.EncodeToString(c.sum),
		Computed:  unpaddedBase32.EncodeToString(c.Sum(nil)),
	}
}

// A blockCheck is the result of comparing a block with the digests and the HTTP Content-Length that
// its record gives.
type blockCheck struct {
	block, payload *digestCheck
	coversEnd      bool // the payload that was hashed runs to the end of the block
	lengthAgrees   bool // the HTTP header gives the length of the body
}

// checkBlock reads the whole block and checks it. The digests are computed here because gowarc
// would first copy the block to disk.
func (r *Reader) checkBlock() (blockCheck, error) {
	a := blockCheck{block: newDigestCheck(Get(r.Fields, gowarc.WarcBlockDigest))}
	if r.Type == "revisit" && a.block.matches() {
		a.block = nil // wget records the digest of no bytes, whatever the block
	}
	r.tap = a.block.writer()
	m, err := r.Message()
	if err != nil {
		return a, err
	}
	a.lengthAgrees = m.lengthAgrees()
	a.coversEnd = r.left > 0
	recorded := Get(r.Fields, gowarc.WarcPayloadDigest)
	if r.Type == "revisit" || Get(r.Fields, gowarc.WarcSegmentNumber) != "" {
		recorded = "" // the digest describes a payload that is stored elsewhere
	}
	// Some crawlers hash a chunked body with its framing, and some without.
	a.payload = newDigestCheck(recorded)
	var unframed *digestCheck
	if m.chunks != nil {
		unframed = newDigestCheck(recorded)
	}
	r.tap = io.MultiWriter(r.tap, a.payload.writer())
	_, payloadErr := io.Copy(unframed.writer(), m)
	_, restErr := io.Copy(io.Discard, r)
	if unframed.matches() {
		a.payload = unframed
		a.coversEnd = false
	}
	return a, cmp.Or(payloadErr, restErr)
}

// proven reports whether the block's digest, or failing that the payload's, is recorded and
// matches.
func (a blockCheck) proven() bool { return cmp.Or(a.block, a.payload).matches() }

// refuted reports whether the block's digest, or failing that the payload's, is recorded and does
// not match.
func (a blockCheck) refuted() bool { return cmp.Or(a.block, a.payload).mismatch() != nil }
