package jobs

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"revenant/cmd/revenant/internal/console"
	"revenant/index"
)

type siteJSON struct {
	Member     string          `json:"member,omitempty"`
	URL        string          `json:"url"`
	Others     []string        `json:"other_urls,omitempty"`
	Evidence   string          `json:"evidence"`
	Candidates []candidateJSON `json:"candidates,omitempty"`
	Captured   string          `json:"captured,omitempty"`
}

type candidateJSON struct {
	URL      string `json:"url"`
	Evidence string `json:"evidence"`
	Sure     bool   `json:"sure"`
}

func newSitesJSON(sites []index.SiteFolder) (all []siteJSON) {
	for _, site := range sites {
		one := siteJSON{Member: site.Member, URL: site.URL, Others: site.Others, Evidence: site.Evidence}
		if !site.Captured.IsZero() {
			one.Captured = site.Precision.Format(site.Captured)
		}
		for _, c := range site.Candidates {
			one.Candidates = append(one.Candidates, candidateJSON(c))
		}
		all = append(all, one)
	}
	return all
}

// sourcesWithSites returns the archive's sources. Unless all are asked for, it weighs the evidence of only the
// first folders from an archive of format 1, since that means reading them.
func (j *Status) sourcesWithSites(ctx context.Context, a *index.Archive) []index.Source {
	const maxWeighed = 200
	sources := a.Owner().Sources()
	weighed := 0
	for i := range sources {
		source := &sources[i]
		if source.Kind == "site" && len(source.Sites) == 0 && (j.All || weighed < maxWeighed) {
			source.Sites = a.SitesOf(ctx, source)
			weighed++
		}
	}
	return sources
}

// printAddresses lists the sites in bundles if all is asked for, and the sites for which a better address is known.
func (j *Status) printAddresses(w io.Writer, sources []index.Source) {
	var members, better []string
	for _, source := range sources {
		for _, site := range source.Sites {
			if site.Member != "" && j.All {
				members = append(members, fmt.Sprintf("%s: %s is %s", site.Path, site.Member, site.URL))
			}
			if c, known := site.Better(); known {
				better = append(better, fmt.Sprintf("%s is probably %s, going by %s. To move it: %s", site.URL, c.URL, c.Evidence, moveCommand(&site, c.URL)))
			}
		}
	}
	j.printList(w, "Sites in bundles", members)
	j.printList(w, "Better addresses", better)
}

func (j *Status) printList(w io.Writer, heading string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(w, "\n%s\n", heading)
	}
	for i, line := range lines {
		if i == briefListLength && !j.All {
			printRest(w, int64(len(lines)))
			break
		}
		fmt.Fprintln(w, " ", console.Plain(line))
	}
}

func moveCommand(site *index.SiteFolder, url string) string {
	command := "revenant add " + shellWord(site.Path)
	if site.Member != "" {
		command += " --site " + shellWord(site.Member)
	}
	return command + " --base-url " + shellWord(url)
}

var plainWord = regexp.MustCompile(`^[\w./:][\w./:~%-]*$`)

// shellWord quotes a text that came from a stranger's files, so that a command with it is safe to paste.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
