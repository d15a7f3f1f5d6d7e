package index_test

import (
	"os"
	"testing"

	"revenant/index"
)

func TestMain(m *testing.M) {
	if status, ran := index.RunPDFReader(); ran {
		os.Exit(status)
	}
	os.Exit(m.Run())
}
