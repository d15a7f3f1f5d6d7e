// Pack turns a release folder into an archive beside it: a zip for Windows, and a tar.gz for other
// systems. It spares `make dist` from needing either program.
package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pack FOLDER")
	}
	folder := filepath.Clean(os.Args[1])
	name, write := folder+".tar.gz", writeTar
	if strings.Contains(filepath.Base(folder), "-windows-") {
		name, write = folder+".zip", writeZip
	}
	file, err := os.Create(name)
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(write(file, onlyFolder{os.DirFS(filepath.Dir(folder)), filepath.Base(folder)}), file.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(name)
}

func writeZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}

func writeTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

// onlyFolder hides all but one entry at the top, so that the archive unpacks into that folder.
type onlyFolder struct {
	fs.FS
	name string
}

func (o onlyFolder) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(o.FS, dir)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return dir == "." && e.Name() != o.name }), err
}
