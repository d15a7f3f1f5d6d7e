package extract

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	if status, ran := RunPDFReader(); ran {
		os.Exit(status)
	}
	os.Exit(m.Run())
}
