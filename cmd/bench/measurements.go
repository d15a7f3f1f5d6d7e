package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// A measurement reports its figures through the bench. It returns an error if it could not be
// made, or if an answer was wrong.
type measurement struct {
	name, about string
	long        bool // run only when named, or with "all"
	run         func(*bench) error
}

var measurements = []measurement{
	{"record", "a 2 GB record, added and served", false, measureRecord},
	{"start", "from the start of serve to the first page", false, measureStart},
}

func choose(only string) (chosen []measurement, err error) {
	if only == "" || only == "all" {
		return slices.DeleteFunc(slices.Clone(measurements), func(m measurement) bool { return m.long && only == "" }), nil
	}
	for name := range strings.SplitSeq(only, ",") {
		i := slices.IndexFunc(measurements, func(m measurement) bool { return m.name == strings.TrimSpace(name) })
		if i < 0 {
			return nil, fmt.Errorf("there is no measurement called %q: -list names them", name)
		}
		chosen = append(chosen, measurements[i])
	}
	return chosen, nil
}

func listMeasurements(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, m := range measurements {
		if m.long {
			m.about += " (long)"
		}
		fmt.Fprintf(table, "%s\t%s\n", m.name, m.about)
	}
	return table.Flush()
}
