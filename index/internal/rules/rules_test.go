package rules

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// awkwardRules have values that would break a file of lines if they were not quoted.
var awkwardRules = Rules{
	Blocks: []Block{
		{URL: "http://a.test/\x93\xfa\"\nshare target=\"http://a.test/\"", Exact: true},
		{URL: "http://b.test/two words", KeyPrefix: "test,b)/two"},
	},
	Shares:   []string{"http://c.test/a=b"},
	Settings: map[string]string{"proxy-date": "2001"},
}

func saved(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	check(t, FileIn(vfs.Default, dir).Save(awkwardRules))
	return dir
}

func TestRulesSurviveAnyChangedByteOfEitherCopy(t *testing.T) {
	dir := saved(t)
	for _, name := range []string{rulesName, rulesName + spareEnding} {
		path := filepath.Join(dir, name)
		sound, err := os.ReadFile(path)
		check(t, err)
		for at := range sound {
			changed := slices.Clone(sound)
			changed[at] ^= 1
			check(t, os.WriteFile(path, changed, 0o600))
			loaded, err := FileIn(vfs.Default, dir).Load()
			if err != nil || !loaded.Equal(awkwardRules) {
				t.Fatalf("with byte %d of %s changed: got %+v, %v", at, name, loaded, err)
			}
		}

		f := FileIn(vfs.Default, dir)
		_, err = f.Load()
		check(t, err)
		restored, err := f.Restore()
		check(t, err)
		if now, _ := os.ReadFile(path); !slices.Equal(restored, []string{path}) || !slices.Equal(now, sound) {
			t.Errorf("restored %v, and %s holds %q", restored, name, now)
		}
	}
}

func TestRulesWithNoSoundCopyAreAnError(t *testing.T) {
	dir := saved(t)
	check(t, os.Truncate(filepath.Join(dir, rulesName), 0))
	check(t, os.Remove(filepath.Join(dir, rulesName+spareEnding)))
	if _, err := FileIn(vfs.Default, dir).Load(); !errors.Is(err, ErrUnreadable) {
		t.Errorf("got %v", err)
	}
}

func TestTheNewerCopyHoldsAfterAnInterruptedSave(t *testing.T) {
	dir := t.TempDir()
	f := FileIn(vfs.Default, dir)
	check(t, f.Save(Rules{}))
	older, err := os.ReadFile(filepath.Join(dir, rulesName))
	check(t, err)
	check(t, f.Save(awkwardRules))
	check(t, os.WriteFile(filepath.Join(dir, rulesName), older, 0o600))

	loaded, err := FileIn(vfs.Default, dir).Load()
	if err != nil || !loaded.Equal(awkwardRules) {
		t.Errorf("got %+v, %v", loaded, err)
	}
}

func TestAnUnknownKindOfRuleIsAnError(t *testing.T) {
	f := FileIn(vfs.Default, t.TempDir())
	check(t, f.file.write(version{revision: 1, content: appendLine(nil, "embargo", "target", "http://a.test/")}))
	if _, err := f.Load(); !errors.Is(err, ErrUnreadable) {
		t.Errorf("got %v", err)
	}
}
