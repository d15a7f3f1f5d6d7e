// Command demo writes the invented archive in testdata/demo. Run it from the top of the repository.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

// A fileSet maps paths, with slashes, to their content.
type fileSet map[string][]byte

func main() {
	dir := flag.String("out", filepath.Join("testdata", "demo"), "the folder to write into")
	flag.Parse()
	if err := write(*dir); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func generate() (fileSet, error) {
	out := fileSet{}
	if err := addCrawls(out); err != nil {
		return nil, err
	}
	if err := addMail(out); err != nil {
		return nil, err
	}
	return out, addRecovered(out)
}

func write(dir string) error {
	files, err := generate()
	if err != nil {
		return err
	}
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	fmt.Printf("wrote %d files in %s\n", len(files), dir)
	return nil
}
