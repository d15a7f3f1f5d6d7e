package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// noticesName is the file of a release that holds the licence notices.
const noticesName = "THIRD-PARTY-NOTICES.txt"

// noticesPreface says where the source is, as the Mozilla Public License requires of the MySQL driver.
const noticesPreface = `This release includes the following works of others, under the licences that are quoted here.

The Go modules are unchanged. "go mod download PATH@VERSION" fetches the source of each.
Ruffle, if it is included, is built from https://github.com/ruffle-rs/ruffle. LICENSE.md there
has the notices of the Rust libraries that it contains.
`

var (
	// licenceName matches names such as LICENSE, LICENSE_MIT, COPYING and icu-license.html.
	licenceName = regexp.MustCompile(`(?i)(^|[-_.])((un)?licen[cs]e|copying)($|[-_.])`)
	// companionName matches the files that must be passed on with a licence, but are not one.
	companionName = regexp.MustCompile(`(?i)^(notice|patents|copyright)($|[-_.])`)
	// codeName matches source files, which may be named after licences without being notices.
	codeName = regexp.MustCompile(`\.(go|s|c|h|sh|py|js|wasm)$`)
)

// A component is a work of others that a release bundles: Go itself, a module or a player.
type component struct {
	name string
	root string // its top folder, which must hold a licence
	// usedDirs are the folders at or beneath root whose code is bundled. Code that a module has
	// copied from elsewhere often has its own licence beside it.
	usedDirs []string
}

// writeNotices writes the licence notices of all that a release folder bundles into that folder.
// It writes nothing if any component lacks a licence.
func writeNotices(folder, platform, program string) error {
	linked, err := linkedComponents(platform, program)
	if err != nil {
		return err
	}
	players, err := playerComponents(filepath.Join(folder, "players"))
	if err != nil {
		return err
	}
	var text bytes.Buffer
	text.WriteString(noticesPreface)
	var failures []error
	for _, c := range slices.Concat(linked, players) {
		failures = append(failures, c.quoteNotices(&text))
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, noticesName), text.Bytes(), 0o644)
}

// A listedPackage is the part of the output of "go list -json" that is needed here.
type listedPackage struct {
	Dir      string
	Standard bool
	Module   struct {
		Path, Version, Dir string
		Main               bool
	}
}

// linkedComponents returns Go itself, and then the modules that a program links on a platform such
// as linux/amd64. It compiles nothing.
func linkedComponents(platform, program string) ([]component, error) {
	settings, err := runGo(platform, "env", "-json", "GOROOT", "GOVERSION")
	if err != nil {
		return nil, err
	}
	var env struct{ GOROOT, GOVERSION string }
	if err := json.Unmarshal(settings, &env); err != nil {
		return nil, err
	}
	listing, err := runGo(platform, "list", "-deps", "-json=Dir,Standard,Module", program)
	if err != nil {
		return nil, err
	}
	goItself := component{name: "Go " + strings.TrimPrefix(env.GOVERSION, "go"), root: env.GOROOT}
	modules := map[string]component{}
	for packages := json.NewDecoder(bytes.NewReader(listing)); packages.More(); {
		var p listedPackage
		if err := packages.Decode(&p); err != nil {
			return nil, err
		}
		switch {
		case p.Standard:
			goItself.usedDirs = append(goItself.usedDirs, p.Dir)
		case !p.Module.Main:
			name := p.Module.Path + " " + p.Module.Version
			modules[name] = component{name: name, root: p.Module.Dir, usedDirs: append(modules[name].usedDirs, p.Dir)}
		}
	}
	components := []component{goItself}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		components = append(components, modules[name])
	}
	return components, nil
}

// runGo runs the go command with the settings under which the Makefile builds for a platform.
func runGo(platform string, args ...string) ([]byte, error) {
	system, architecture, _ := strings.Cut(platform, "/")
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w: %s", args[0], err, &complaint)
	}
	return output, nil
}

// playerComponents returns a component for each folder in dir, which need not exist.
func playerComponents(dir string) ([]component, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var players []component
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !entry.IsDir() {
			return nil, fmt.Errorf("%s has no licence file: put it in a folder with one", path)
		}
		players = append(players, component{name: "players/" + entry.Name(), root: path})
	}
	return players, nil
}

// quoteNotices appends each of the component's notice files to text, under a heading.
func (c component) quoteNotices(text *bytes.Buffer) error {
	rule := strings.Repeat("=", 80)
	isLicensed := false
	for _, dir := range c.noticeDirs() {
		entries, err := os.ReadDir(filepath.Join(c.root, dir))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if !isNotice(entry) {
				continue
			}
			name := filepath.Join(dir, entry.Name())
			content, err := os.ReadFile(filepath.Join(c.root, name))
			if err != nil {
				return err
			}
			if dir == "." && licenceName.MatchString(name) && len(content) > 0 {
				isLicensed = true
			}
			fmt.Fprintf(text, "\n%s\n%s: %s\n%[1]s\n\n%[4]s\n", rule, c.name, filepath.ToSlash(name), content)
		}
	}
	if !isLicensed {
		return fmt.Errorf("%s has no licence file in %s, so it cannot be distributed", c.name, c.root)
	}
	return nil
}

// noticeDirs returns the root, the used folders and all folders between them, relative to the root.
func (c component) noticeDirs() []string {
	dirs := map[string]bool{".": true}
	for _, used := range c.usedDirs {
		dir, err := filepath.Rel(c.root, used)
		if err != nil || !filepath.IsLocal(dir) {
			continue // The go command lists no package outside its module.
		}
		for ; !dirs[dir]; dir = filepath.Dir(dir) {
			dirs[dir] = true
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

func isNotice(entry fs.DirEntry) bool {
	name := entry.Name()
	if entry.IsDir() || codeName.MatchString(name) {
		return false
	}
	return licenceName.MatchString(name) || companionName.MatchString(name)
}
