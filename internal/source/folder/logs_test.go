package folder

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// A loggedDisk is a small recovery with its log.
type loggedDisk struct {
	log, text string
	files     map[string]string
	sign      string // what only the log can have told
}

var loggedDisks = map[string]loggedDisk{
	"Warrick 1": {
		log: "example.org_reconstruct_log.txt",
		text: "timestamp\torig url\tmime type\tfilename\trepo\tstored date\tothers\n" +
			"2008-01-01 10:00:00\thttp://example.org/\ttext/html\texample.org/index.html\tia\t2007-07-16\t\n" +
			"2008-01-01 10:00:00\thttp://example.org/gone\tMISSING\t\t\t\t\n" +
			"2008-01-01 10:00:00\thttp://example.org/b.gif\timage/gif\texample.org/b.gif\tia\t1900-01-01\t\n" +
			"2008-01-01 10:00:00\thttp://example.org/a\ttext/html\texample.org/a\tia\t2005-02-03\t\n",
		files: map[string]string{"example.org/index.html": "<p>", "example.org/a.html": "<p>", "example.org/b.gif": "GIF89a"},
		sign:  "http://example.org/a 20050203000000",
	},
	"Warrick 2": {
		log:   "out_recoveryLog.out",
		text:  "http://example.org/ => Location: http://archive.example/memento/20010203040506/http://example.org/ => /x/out/index.html\n",
		files: map[string]string{"out/index.html": "<p>"},
		sign:  "http://example.org/ 20010203040506",
	},
	"HTTrack": {
		log: "p/hts-cache/new.txt",
		text: "date\tsize\tflags\tstatuscode\tstatus\tMIME\tEtag|Date\tURL\tlocalfile\t(from URL)\n" +
			"00:00:05\t3/3\t---M--\t200\tadded ('OK')\ttext/css\t\thttp://example.org/s.css?v=3\tC:/p/example.org/s30f4.css\t(from )\n",
		files: map[string]string{"p/example.org/s30f4.css": "p{}", "p/hts-log.txt": "HTTrack launched on Fri, 13 Jun 2003 23:59:50 at"},
		sign:  "http://example.org/s.css?v=3 20030614000005",
	},
	"pywb": {
		log:   "collections/c/acl/rules.aclj",
		text:  "org,example)/b - {\"access\": \"exclude\"}\norg,example)/a - {\"access\": \"block\"}\n",
		files: map[string]string{"collections/c/archive/a.warc": warcText},
		sign:  "block=http://example.org/a",
	},
}

func (d loggedDisk) survey(t *testing.T, text string) string {
	t.Helper()
	files := maps.Clone(d.files)
	files[d.log] = text
	return surveyDisk(t, plant(t, files), ".", Options{})
}

func utf16(order unicode.Endianness, bom unicode.BOMPolicy) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(text)
		return encoded
	}
}

func TestLogsSavedAgain(t *testing.T) {
	for tool, disk := range loggedDisks {
		want := disk.survey(t, disk.text)
		if !strings.Contains(want, disk.sign) || strings.Contains(want, "LOST") {
			t.Fatalf("%s gave:\n%s", tool, want)
		}
		for way, save := range map[string]func(string) string{
			"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
			"CR":              strings.NewReplacer("\n", "\r").Replace,
			"blank rows":      strings.NewReplacer("\n", "\n\n\t\t\n").Replace,
			"trailing spaces": strings.NewReplacer("\n", "  \n").Replace,
			"semicolons":      strings.NewReplacer("\t", ";").Replace,
			"no last end":     strings.TrimSpace,
			"BOM":             func(text string) string { return "\ufeff" + text },
			"title":           func(text string) string { return "# Saved from http://example.org/\n\n" + text },
			"UTF-16LE":        utf16(unicode.LittleEndian, unicode.UseBOM),
			"UTF-16BE":        utf16(unicode.BigEndian, unicode.UseBOM),
		} {
			t.Run(tool+"/"+way, func(t *testing.T) { same(t, want, disk.survey(t, save(disk.text))) })
		}
	}
}

func TestUnreadableLogsAreNamed(t *testing.T) {
	for tool, disk := range loggedDisks {
		for way, text := range map[string]string{
			"UTF-16 without a mark": utf16(unicode.LittleEndian, unicode.IgnoreBOM)(disk.text),
			"an endless line":       strings.Repeat("x", maxLogLine+1),
		} {
			got := disk.survey(t, text)
			if name := disk.log[strings.LastIndex(disk.log, "/")+1:]; !strings.Contains(got, "LOST") || !strings.Contains(got, name) {
				t.Errorf("%s, %s gave:\n%s", tool, way, got)
			}
		}
	}
}

func TestEmptyLogsAreNamed(t *testing.T) {
	for _, tool := range []string{"Warrick 1", "Warrick 2", "HTTrack"} {
		if got := loggedDisks[tool].survey(t, "\n"); !strings.Contains(got, "has no rows") || !strings.Contains(got, " 200 ") {
			t.Errorf("%s gave:\n%s", tool, got)
		}
	}
}

func TestDatesSpeltAgain(t *testing.T) {
	disk := loggedDisks["Warrick 1"]
	respell := func(first, unknown, last string) string {
		return disk.survey(t, strings.NewReplacer("2007-07-16", first, "1900-01-01", unknown, "2005-02-03", last).Replace(disk.text))
	}
	want := disk.survey(t, disk.text)
	for _, dates := range [][3]string{
		{"7/16/2007", "1/1/1900", "2/3/2005"},
		{"16/07/07", "01/01/00", "03/02/05"},
		{"16.07.2007", "01.01.1900", "03.02.2005"},
		{"2007/07/16 00:00", "1900/01/01 00:00", "2005/02/03 00:00"},
		{"16-Jul-07", "1-Jan-00", "3-Feb-05"},
		{"July 16, 2007", "January 1, 1900", "February 3, 2005"},
		{"20070716", "19000101", "20050203"},
	} {
		same(t, want, respell(dates[0], dates[1], dates[2]))
	}
	for date, cause := range map[string]string{"2/3/2005": "day or the month first", "38386": "could not be read"} {
		got := respell("2007-07-16", "1900-01-01", date)
		if !strings.Contains(got, "LOST") || !strings.Contains(got, cause+`: "`+date) || !strings.Contains(got, "/a ~2020") {
			t.Errorf("%s gave:\n%s", date, got)
		}
	}
}
