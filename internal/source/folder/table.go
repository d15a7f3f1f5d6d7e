package folder

import (
	"encoding/csv"
	"slices"
	"strings"

	"revenant/internal/mediatype"
)

// cells splits a row of a tab-separated log, which a spreadsheet may have saved with commas or
// semicolons, and returns it with the index of its first URL, or -1 if it has none.
func cells(line string) ([]string, int) {
	for _, separator := range "\t;,|" {
		if !strings.ContainsRune(line, separator) {
			continue
		}
		row := strings.Split(line, string(separator))
		if strings.HasPrefix(line, `"`) || strings.Contains(line, string(separator)+`"`) {
			quoted := csv.NewReader(strings.NewReader(line))
			quoted.Comma = separator
			quoted.LazyQuotes = true
			if unquoted, err := quoted.Read(); err == nil {
				row = unquoted
			}
		}
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		if at := slices.IndexFunc(row, isURL); at >= 0 {
			return row, at
		}
	}
	return nil, -1
}

// cell returns a cell of a row, or "" if the row has no such cell.
func cell(row []string, i int) string {
	if i < 0 || i >= len(row) {
		return ""
	}
	return row[i]
}

// mediaType returns a logged type without its parameters, or "" if the cell holds none.
func mediaType(logged string) string {
	mime := mediatype.Of(logged)
	if strings.Count(mime, "/") != 1 || strings.ContainsAny(mime, " \t:\\") {
		return ""
	}
	return mime
}
