package browser

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Variable names the environment variable that chooses the browser.
const Variable = "REVENANT_BROWSER"

// ErrNotFound is returned when no suitable browser is installed.
var ErrNotFound = errors.New("found no Chromium, Chrome or Edge: install one, or put its path in " + Variable)

// Find returns the path of the browser with the given name or path. If that is empty it uses the one
// named by Variable, or else the first of Chromium, Chrome and Edge that is installed.
func Find(named string) (string, error) {
	if named == "" {
		named = os.Getenv(Variable)
	}
	if named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("cannot run the browser: %w", err)
		}
		return path, nil
	}
	for _, candidate := range candidates() {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", ErrNotFound
}

func candidates() []string {
	onPath := []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
		"microsoft-edge", "microsoft-edge-stable", "msedge",
	}
	switch runtime.GOOS {
	case "darwin":
		return append(onPath, under(
			[]string{"/Applications", filepath.Join(os.Getenv("HOME"), "Applications")},
			"Chromium.app/Contents/MacOS/Chromium",
			"Google Chrome.app/Contents/MacOS/Google Chrome",
			"Microsoft Edge.app/Contents/MacOS/Microsoft Edge")...)
	case "windows":
		return append(onPath, under(
			[]string{os.Getenv("LocalAppData"), os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)")},
			"Chromium/Application/chrome.exe",
			"Google/Chrome/Application/chrome.exe",
			"Microsoft/Edge/Application/msedge.exe")...)
	}
	return onPath
}

// under returns the path of each program in each folder. It skips a folder that is not absolute, as
// one from an unset variable is.
func under(folders []string, programs ...string) (paths []string) {
	for _, program := range programs {
		for _, folder := range folders {
			if filepath.IsAbs(folder) {
				paths = append(paths, filepath.Join(folder, filepath.FromSlash(program)))
			}
		}
	}
	return paths
}
