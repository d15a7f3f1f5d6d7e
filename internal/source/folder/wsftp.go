package folder

import (
	"fmt"
	"path"
	"strings"
	"time"

	"revenant/internal/source/evidence"
)

// uploadLogName is, in lower case, the log that WS_FTP leaves in each folder that it uploads from.
const uploadLogName = "ws_ftp.log"

// maxLogProblems is how many problems with such logs one site reports.
const maxLogProblems = 10

func (s *Site) readUploadLog(name string) ([]evidence.Transfer, []Problem) {
	var transfers []evidence.Transfer
	var bad nameList
	var r logReader
	r.readFile(s.tree, name, func(line string) bool {
		transfer, ok := evidence.ParseTransfer(line)
		switch {
		case ok:
			transfers = append(transfers, transfer)
		case strings.Contains(line, "-->") || strings.Contains(line, "<--"):
			bad.add(fmt.Sprintf("line %d", r.line))
		}
		return true
	})
	r.name = under(s.dir, name)
	if bad.count > 0 {
		const what = "could not be read as YY.MM.DD HH:MM B LOCAL --> HOST FOLDER NAME"
		r.addDamage("%s", strings.ReplaceAll(bad.describe("row", what), `"`, ""))
	} else if len(transfers) == 0 && len(r.problems) == 0 {
		r.problems = []Problem{{Message: r.name + " lists no transfers, so it gave no address or date"}}
	}
	return transfers, r.problems
}

// uploadTimes returns when each file of a folder was last uploaded, keyed by its name in lower case. In a
// tool's mirror the log is only another file that was fetched, and is not read.
func (w *walker) uploadTimes(namer *urlNamer) map[string]time.Time {
	isAuthors := !namer.toolNamed || namer.wget
	if namer.uploadLog == "" || !isAuthors {
		return nil
	}
	transfers, problems := w.site.readUploadLog(path.Join(namer.dir, namer.uploadLog))
	if len(w.logProblems) < maxLogProblems {
		w.logProblems = append(w.logProblems, problems...)
	}
	times := map[string]time.Time{}
	for _, t := range transfers {
		name := strings.ToLower(t.Name)
		if t.Upload && t.Time.After(times[name]) {
			times[name] = t.Time
		}
	}
	return times
}
