package folder

import (
	"path"
	"strconv"
	"strings"
	"time"
)

const (
	exportedLayout = "Revenant export"
	exportedList   = "revenant-export.tsv"
)

// exportedSite recognises a folder that the export command wrote, by its list of files. That has
// rows of URL, date, status, type, file and Location. The file "./" is the folder itself.
func (s *surveyor) exportedSite(summary *folderSummary) *Site {
	list := path.Join(summary.dir, exportedList)
	if !s.tree.isFile(list) {
		return nil
	}
	log := newFolderLog()
	base := MadeUpURL(s.tree.nameOf(summary.dir))
	r := logReader{form: "URL, date, status, type and file"}
	r.readFile(s.tree, list, func(line string) bool {
		row, at := cells(line)
		if at < 0 {
			return false
		}
		date := cell(row, at+1)
		file := cell(row, at+4)
		if file == "./" {
			base = strings.TrimSuffix(row[at], "/") + "/"
			return true
		}
		status, err := strconv.Atoi(cell(row, at+2))
		if err != nil || file == "" {
			return false
		}
		entry := &logRow{url: row[at], status: status, mime: mediaType(cell(row, at+3)), redirect: cell(row, at+5)}
		if date != "" {
			entry.time, err = time.Parse(time.RFC3339, date)
			if err != nil {
				return false
			}
		}
		log.add(unescape(file), entry)
		return true
	})
	log.problems = r.problemsOrEmpty(len(log.rows) == 0)
	site := s.newSite(summary.dir, exportedLayout, base)
	site.log = func() *folderLog { return log }
	site.excluded[list] = true
	return site
}
