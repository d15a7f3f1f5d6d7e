package testkit

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"testing"
)

// PDF returns a file of the given objects, which are numbered from 1. The first must be the
// PDF's /Catalog dictionary, and the second its /Info dictionary.
func PDF(objects ...string) string {
	file := bytes.NewBufferString("%PDF-1.4\n")
	table := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(file, "%strailer\n<< /Size %d /Root 1 0 R /Info 2 0 R >>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, file.Len())
	return file.String()
}

// PDFPage returns a PDF of one page that runs the given operators. Its fonts are /Latin,
// /Japanese, which takes Shift_JIS, and /Mapped, whose codes 1 to 5 are 猫ab東京.
func PDFPage(title, operators string) string {
	return PDF("<< /Type /Catalog /Pages 3 0 R >>", "<< /Title ("+title+") >>", "<< /Type /Pages /Kids [4 0 R] /Count 1 >>",
		`<< /Type /Page /Parent 3 0 R /Contents 5 0 R /Resources << /Font <<
			/Latin << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>
			/Mapped << /Type /Font /Subtype /Type3 /Encoding << /Differences [1 /g1] >> /ToUnicode 6 0 R >>
			/Japanese << /Type /Font /Subtype /Type0 /BaseFont /MS-Mincho /Encoding /90ms-RKSJ-H >> >> >> >>`,
		pdfStream(operators),
		pdfStream("1 beginbfchar <01> <732B> endbfchar 2 beginbfrange <02> <03> <0061> <04> <05> [<6771> <4EAC>] endbfrange"))
}

func pdfStream(content string) string {
	return fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content)
}

// DOCX returns a Word file whose body is the given WordprocessingML.
func DOCX(tb testing.TB, title, body string) string {
	tb.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range [][2]string{
		{"docProps/core.xml", "<cp:coreProperties><dc:title>" + title + "</dc:title></cp:coreProperties>"},
		{"word/document.xml", `<?xml version="1.0"?><w:document><w:body>` + body + "</w:body></w:document>"},
	} {
		w, err := archive.Create(part[0])
		if err == nil {
			_, err = io.WriteString(w, part[1])
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		tb.Fatal(err)
	}
	return file.String()
}
