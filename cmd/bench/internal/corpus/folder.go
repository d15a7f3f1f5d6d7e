package corpus

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// WriteFolder saves the first count records as wget would, under a folder named after their host.
func WriteFolder(ctx context.Context, dir string, set Set, count int) error {
	for n := 0; n < count && ctx.Err() == nil; n++ {
		r := set(n)
		path := filepath.Join(dir, filepath.FromSlash(strings.TrimPrefix(r.URL, "http://")))
		content, err := io.ReadAll(r.Open())
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return ctx.Err()
}
