package mailformat

import "strings"

// unflow joins the lines that a sender wrapped as in RFC 3676, where a space at the end of a line
// means that it continues. With delSp that space is not part of the text, so that a break may lie
// inside a word.
func unflow(text string, delSp bool) string {
	const signature = "-- "
	var out strings.Builder
	continues := false   // the previous line ended in such a space
	previousQuotes := "" // the ">" signs with which it began
	for line := range strings.SplitSeq(text, "\n") {
		rest := strings.TrimLeft(line, ">")
		quotes := line[:len(line)-len(rest)]
		rest = strings.TrimPrefix(rest, " ")
		if !continues || quotes != previousQuotes || rest == signature {
			out.WriteString("\n" + quotes)
			if quotes != "" && rest != "" {
				out.WriteByte(' ')
			}
		}
		previousQuotes = quotes
		continues = strings.HasSuffix(rest, " ") && rest != signature
		if continues && delSp {
			rest = rest[:len(rest)-1]
		}
		out.WriteString(rest)
	}
	return out.String()[1:] // The first line also got a line feed before it.
}
