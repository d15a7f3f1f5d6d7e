package rows

import (
	"encoding/base32"
	"encoding/hex"
)

// String returns "sha1:" and base32, or another label and hex. The zero Digest is empty.
func (d Digest) String() string {
	switch d.Algorithm {
	case "":
		return ""
	case "sha1":
		return string(base32.StdEncoding.AppendEncode(append(make([]byte, 0, 40), "sha1:"...), []byte(d.Sum)))
	default:
		return d.Algorithm + ":" + hex.EncodeToString([]byte(d.Sum))
	}
}
