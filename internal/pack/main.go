// Pack is the last step of `make dist`. It adds the licence notices to a release folder, and turns
// the folder into an archive beside it: a zip for Windows, and a tar.gz for other systems. Doing
// that in Go spares the build from needing zip or tar.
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
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: pack OS/ARCH PACKAGE FOLDER")
	}
	name, err := pack(os.Args[1], os.Args[2], filepath.Clean(os.Args[3]))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(name)
}

// pack archives a folder that holds the given main package as built for a platform, and returns
// the archive's path.
func pack(platform, program, folder string) (string, error) {
	if err := writeNotices(folder, platform, program); err != nil {
		return "", err
	}
	name, write := folder+".tar.gz", writeTar
	if strings.HasPrefix(platform, "windows/") {
		name, write = folder+".zip", writeZip
	}
	file, err := os.Create(name)
	if err != nil {
		return "", err
	}
	files := onlyFolder{FS: os.DirFS(filepath.Dir(folder)), name: filepath.Base(folder)}
	return name, errors.Join(write(file, files), file.Close())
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
