package warc

import (
	"encoding/hex"
	"testing"
)

func TestParseDigest(t *testing.T) {
	const sha1OfNothing = "sha1 da39a3ee5e6b4b0d3255bfef95601890afd80709"
	for text, want := range map[string]string{
		"sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ":          sha1OfNothing,
		"urn:sha1:3i42h3s6nnfq2msvx7xzkyayscx5qbyj":      sha1OfNothing,
		"3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ":               sha1OfNothing,
		"SHA-1:DA39A3EE5E6B4B0D3255BFEF95601890AFD80709": sha1OfNothing,
		"sha1:2jmj7l5rSw0yVb/vlWAYkK/YBwk=":              sha1OfNothing,
		"sha1:2jmj7l5rSw0yVb_vlWAYkK_YBwk":               sha1OfNothing,
		"md5:2QOYZWMPACZAJ2MABGMOZ6CCPY======":           "md5 d41d8cd98f00b204e9800998ecf8427e",
		"sha1:3I42H3S6":                                  " ",
		"crc32:00000000":                                 " ",
		"":                                               " ",
	} {
		if algorithm, sum := ParseDigest(text); algorithm+" "+hex.EncodeToString(sum) != want {
			t.Errorf("ParseDigest(%q) = %s, %x", text, algorithm, sum)
		}
	}
}

func FuzzParseDigest(f *testing.F) {
	f.Add("sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ")
	f.Add("MD5:1B2M2Y8AsgTpgAmY7PhCfg==")
	f.Fuzz(func(t *testing.T, text string) {
		algorithm, sum := ParseDigest(text)
		if again, same := ParseDigest(algorithm + ":" + hex.EncodeToString(sum)); again != algorithm || string(same) != string(sum) {
			t.Errorf("%q is %s, %x, and in hex it is %s, %x", text, algorithm, sum, again, same)
		}
	})
}
