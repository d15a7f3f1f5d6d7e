package letter

import "strings"

// unflow joins the lines that a sender wrapped as in RFC 3676. With delSp the space that marks a
// wrapped line is no part of the text, so a break may lie inside a word.
func unflow(text string, delSp bool) string {
	const signature = "-- "
	var out strings.Builder
	open, openQuotes := false, "" // the previous line goes on, at this depth of quoting
	for line := range strings.SplitSeq(text, "\n") {
		rest := strings.TrimLeft(line, ">")
		quotes, rest := line[:len(line)-len(rest)], strings.TrimPrefix(rest, " ")
		if !open || quotes != openQuotes || rest == signature {
			out.WriteString("\n" + quotes)
			if quotes != "" && rest != "" {
				out.WriteByte(' ')
			}
		}
		if open, openQuotes = strings.HasSuffix(rest, " ") && rest != signature, quotes; open && delSp {
			rest = rest[:len(rest)-1]
		}
		out.WriteString(rest)
	}
	return out.String()[1:]
}
