package extract

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// docxParts are the files with text, in reading order.
var docxParts = []string{"word/document*.xml", "word/footnotes.xml", "word/endnotes.xml", "word/header*.xml", "word/footer*.xml"}

func readDOCX(content []byte, title, body *writer) error {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return fmt.Errorf("it is not a DOCX file: %w", err)
	}
	named := func(pattern string) []*zip.File {
		return slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool {
			matches, _ := path.Match(pattern, strings.ToLower(f.Name))
			return !matches
		})
	}
	if len(named(docxParts[0])) == 0 {
		return errors.New("it is not a DOCX file: it has no word/document.xml")
	}
	budget := &io.LimitedReader{N: maxDocument}
	for _, part := range named("docprops/core.xml") {
		_ = readPart(part, budget, "title", title) // the text is worth having without a title
	}
	for _, pattern := range docxParts {
		for _, part := range named(pattern) {
			err := readPart(part, budget, "t", body)
			if budget.N == 0 {
				body.full = true
			}
			if body.full {
				return nil
			}
			if err != nil {
				return fmt.Errorf("%s: %w", part.Name, err)
			}
		}
	}
	return nil
}

// readPart writes the text of the elements with a given local name. All parts draw on one budget.
func readPart(part *zip.File, budget *io.LimitedReader, element string, out *writer) error {
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	budget.R = r
	decoder := xml.NewDecoder(&tagLimiter{r: budget})
	for inside := false; !out.full; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			inside = t.Name.Local == element
			switch t.Name.Local {
			case "p", "br", "cr":
				out.endBlock()
			case "tab":
				out.widen(space)
			case "noBreakHyphen":
				out.write([]byte("-"))
			}
		case xml.EndElement:
			inside = false
		case xml.CharData:
			if inside {
				out.write(t)
			}
		}
	}
	return nil
}

// A tagLimiter fails when too many bytes pass without a "<". Otherwise the decoder would keep in memory
// every attribute of a tag that has millions.
type tagLimiter struct {
	r     io.Reader
	since int // bytes since the last <
}

func (l *tagLimiter) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if bytes.IndexByte(p[:n], '<') >= 0 {
		l.since = 0
		return n, err
	}
	l.since += n
	if l.since > 2*MaxText {
		return 0, errors.New("an element is longer than 2 MB")
	}
	return n, err
}
