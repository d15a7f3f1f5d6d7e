package main

import (
	"fmt"
	"strings"
)

// addRecovered lays out the lighthouse site as Warrick 1 leaves one. The log carries the
// capture dates, which a checkout's file times would not.
func addRecovered(out fileSet) error {
	const (
		host        = "lighthouse.example"
		recoveredAt = "2009-10-27 21:30:00"
		storedOn    = "2000-02-29"
	)
	lighthouse := lighthouseLog()
	files, err := lighthouse.files()
	if err != nil {
		return err
	}
	var log strings.Builder
	log.WriteString("timestamp\torig url\tmime type\tfilename\trepo\tstored date\tothers\n")
	for _, f := range files {
		out["recovered/"+host+"/"+f.name] = f.body
		fmt.Fprintf(&log, "%s\t%s\t%s\t%s/%s\tia\t%s\t\n", recoveredAt, f.url, f.mime, host, f.name, storedOn)
	}
	fmt.Fprintf(&log, "%s\t%sfoghorns.html\tMISSING\t\t\t\t\n", recoveredAt, lighthouse.home)
	out["recovered/"+host+"_reconstruct_log.txt"] = []byte(log.String())
	return nil
}
