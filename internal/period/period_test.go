package period

import (
	"strings"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for _, c := range []struct{ date, start, end, digits string }{
		{"2009", "20090101000000", "20100101000000", "2009"},
		{" 2009-10\r", "20091001000000", "20091101000000", "200910"},
		{"2009-2-3", "20090203000000", "20090204000000", "20090203"},
		{"1999/08/11", "19990811000000", "19990812000000", "19990811"},
		{"1999/8", "19990801000000", "19990901000000", "199908"},
		{"1999.8.11", "19990811000000", "19990812000000", "19990811"},
		{"2008-02-29", "20080229000000", "20080301000000", "20080229"},
		{"20091", "20091001000000", "20100101000000", "20091"},
		{"2009020", "20090201000000", "20090210000000", "2009020"},
		{"2009102715", "20091027150000", "20091027160000", "2009102715"},
		{"20091027150405", "20091027150405", "20091027150406", "20091027150405"},
		{"2009-10-27t15:04:05.5+09:00", "20091027060405", "20091027060406", "20091027060405"},
	} {
		p, err := Parse(c.date)
		if err != nil {
			t.Fatal(err)
		}
		if Timestamp(p.Start) != c.start || Timestamp(p.End) != c.end || p.Digits() != c.digits {
			t.Errorf("%q: got %v with digits %q, want %s to %s with %q", c.date, p, p.Digits(), c.start, c.end, c.digits)
		}
		if p.IsInstant() != (len(c.digits) == 14) || !p.Contains(p.Start) || p.Contains(p.End) {
			t.Errorf("%q: wrong bounds", c.date)
		}
	}
}

func TestImpossibleDatesAreNamed(t *testing.T) {
	for _, date := range []string{"", "200", "0000", "2009-13", "2009-02-30", "20092", "200910271504050", "01/02/2009", "yesterday"} {
		if _, err := Parse(date); err == nil || !strings.Contains(err.Error(), `"`+date+`"`) {
			t.Errorf("%q: got %v", date, err)
		}
	}
}

func TestZeroPeriodIsAllTime(t *testing.T) {
	var all Period
	if !all.IsZero() || all.IsInstant() || !all.Contains(time.Now()) || all.Digits() != "" {
		t.Error("the zero period should hold every time and have no digits")
	}
}
