package main

import "testing"

func TestHideSecrets(t *testing.T) {
	for text, want := range map[string]string{
		"crawl@home?.warc.gz":                     "crawl@home?.warc.gz",
		"https://files.example/a.warc?token=1":    "https://files.example/a.warc?…",
		"https://files.example/a.warc?token=1@2":  "https://…",
		"in -db=mysql://kim:secret@db.example/a":  "in -db=mysql://…@db.example/a",
		"in -db=mysql://kim:sec?ret@db.example/a": "in -db=mysql://…",
		"in -db=mysql://kim:s@c?ret@db.example/a": "in -db=mysql://…",
	} {
		if got := hideSecrets(text); got != want {
			t.Errorf("%q became %q, not %q", text, got, want)
		}
	}
}
