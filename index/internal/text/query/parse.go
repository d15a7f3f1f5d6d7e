package query

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"revenant/index/internal/text/words"
	"revenant/index/period"
	"revenant/index/urlkey"
)

const (
	maxLength = 2000 // bytes of a query
	maxTerms  = 64   // look-ups in the index

	quotes = `"“”„«»`
	// connectors hold the parts of an unquoted word together, as in e-mail and photo.jpg.
	connectors = `-_./'’@&・`
)

var operators = []string{"title", "site", "type", "from", "to", "collection", "has", Sender, Recipient, Subject}

// A token is a stretch of the query between spaces, or in quotes.
type token struct {
	operator string
	text     string
	quoted   bool
	negated  bool
	prefix   bool
}

// Parse reads any text as a query. What it cannot use it leaves out, with a hint.
func Parse(typed string) *Query {
	p := parser{Query: &Query{}}
	if len(typed) > maxLength {
		typed = typed[:maxLength]
		p.tooLong()
	}
	for rest := strings.ToValidUTF8(typed, " "); ; {
		if rest = strings.TrimLeftFunc(rest, unicode.IsSpace); rest == "" {
			break
		}
		var t token
		t, rest = nextToken(rest)
		p.take(t)
	}
	p.Sites.Only = slices.Concat(p.sites...)
	if start, end := p.Period.Start, p.Period.End; !end.IsZero() && !start.Before(end) {
		p.hint("The from: date is after the to: date, so nothing can match.")
	}
	if p.Empty() && len(p.Hints) == 0 && strings.TrimSpace(typed) != "" {
		switch {
		case len(p.Excluded)+len(p.Sites.Not)+len(p.Types.Not)+len(p.Collections.Not) > 0:
			p.hint("Add a word to look for: a minus sign only leaves pages out.")
		case strings.Contains(typed, "OR"):
			p.hint(`OR goes between two words. To look for it, write "OR" in quotes.`)
		default:
			p.hint("Type a word to look for: punctuation and symbols are not searched.")
		}
	}
	return p.Query
}

// narrow turns the full-width signs of a Japanese keyboard into the ASCII ones.
func narrow(text string) string { return width.Fold.String(text) }

// cutSign removes a leading character that is, at any width, one of signs.
func cutSign(text, signs string) (rest string, found bool) {
	_, size := utf8.DecodeRuneInString(text)
	if size > 0 && strings.Contains(signs, narrow(text[:size])) {
		return text[size:], true
	}
	return text, false
}

func isQuote(r rune) bool { return r == '＂' || strings.ContainsRune(quotes, r) }

func nextToken(text string) (t token, rest string) {
	text, t.negated = cutSign(text, "-−")
	if colon := strings.IndexAny(text, ":："); colon > 0 {
		if name := operatorName(text[:colon]); slices.Contains(operators, name) {
			t.operator = name
			text, _ = cutSign(text[colon:], ":")
			if after := strings.TrimLeftFunc(text, unicode.IsSpace); name != "from" && name != "to" || startsWithDigit(after) {
				text = after
			}
		}
	}
	if inside, opened := cutSign(text, quotes); opened {
		if end := strings.IndexFunc(inside, isQuote); end >= 0 {
			t.text, t.quoted = inside[:end], true
			rest, _ = cutSign(inside[end:], quotes)
			rest, t.prefix = cutSign(rest, "*")
			t.prefix = t.prefix || strings.HasSuffix(narrow(t.text), "*")
			return t, rest
		}
		text = inside // a stray quote
	}
	end := strings.IndexFunc(text, func(r rune) bool { return unicode.IsSpace(r) || isQuote(r) })
	if end < 0 {
		end = len(text)
	}
	t.text, t.prefix = text[:end], strings.HasSuffix(narrow(text[:end]), "*")
	return t, text[end:]
}

// operatorName folds what stands before a colon, and knows other search engines' name for type.
func operatorName(typed string) string {
	if name := strings.ToLower(narrow(typed)); name != "filetype" {
		return name
	}
	return "type"
}

func startsWithDigit(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsDigit(r)
}

type parser struct {
	*Query
	sites     [][]urlkey.Span
	terms     int
	afterWord bool // the last token was a required phrase
	either    bool // and then came OR
}

func (p *parser) take(t token) {
	if t.operator == "" && !t.quoted && !t.negated && (narrow(t.text) == "OR" || t.text == "|") {
		p.either = p.afterWord
		return
	}
	if t.operator == "" && !t.quoted && t.text == "AND" && p.afterWord {
		return
	}
	either := p.either
	p.either, p.afterWord = false, false
	switch value := strings.TrimSpace(t.text); {
	case t.operator != "" && value == "":
		p.hint(fmt.Sprintf("%s: was ignored because nothing follows it.", t.operator))
	case t.operator == "site" && t.negated:
		p.Sites.add(true, siteSpans(value)...)
	case t.operator == "site":
		p.takeSite(siteSpans(value))
	case t.operator == "type":
		p.Types.add(t.negated, strings.TrimPrefix(strings.ToLower(narrow(value)), "."))
	case t.operator == "collection":
		p.Collections.add(t.negated, value)
	case t.operator == "has" && strings.HasPrefix(strings.ToLower(narrow(value)), "attachment"):
		p.Has.add(t.negated, "attachment")
	case t.operator == "has":
		p.hint(fmt.Sprintf("has:%s was ignored: only has:attachment is known.", value))
	case t.negated && (t.operator == "from" || t.operator == "to"):
		p.hint(fmt.Sprintf("-%s:%s was ignored: a date cannot be left out, so use from: or to: alone.", t.operator, value))
	case t.operator == "from", t.operator == "to":
		p.takeDate(t.operator, narrow(value))
	default:
		p.takeWords(t, either)
	}
}

// takeSite adds an alternative, except that a site inside an earlier one narrows the search to it.
func (p *parser) takeSite(spans []urlkey.Span) {
	p.sites = append(slices.DeleteFunc(p.sites, func(earlier []urlkey.Span) bool {
		return slices.ContainsFunc(earlier, func(s urlkey.Span) bool { return s.Contains(spans[0].From) })
	}), spans)
}

func (p *parser) takeDate(operator, value string) {
	date, err := period.Parse(strings.ReplaceAll(value, "/", "-"))
	switch {
	case err != nil && (!startsWithDigit(value) || strings.Contains(value, "@")):
		person := Sender
		if operator == "to" {
			person = Recipient
		}
		p.hint(fmt.Sprintf("%s:%s was ignored: it takes a date like 2009-10. For mail, use %s: in its place.", operator, value, person))
	case err != nil:
		p.hint(fmt.Sprintf("%s:%s was ignored: write a date like 2009, 2009-10 or 2009-10-27.", operator, value))
	case operator == "from":
		if date.Start.After(p.Period.Start) {
			p.Period.Start = date.Start
		}
	case p.Period.End.IsZero() || date.End.Before(p.Period.End):
		p.Period.End = date.End
	}
}

// takeWords adds a token's phrases. Punctuation that is no connector parts an unquoted token,
// unless it is negated or an alternative, where the parts would change the meaning.
func (p *parser) takeWords(t token, either bool) {
	text := words.SplitTyped(t.text)
	whole := t.quoted || t.negated || either
	for from, to := 0, 1; to <= len(text.Units); to++ {
		last := to == len(text.Units)
		if !last && (whole || connected(text, to)) {
			continue
		}
		phrase := newPhrase(text, from, to, last && t.prefix)
		from = to
		if p.terms >= maxTerms {
			p.tooLong()
			return
		}
		// The source is checked for the whole phrase, so its first terms are enough to find it.
		phrase.Terms = phrase.Terms[:min(len(phrase.Terms), maxTerms/2)]
		phrase.Seams = phrase.Seams[:min(len(phrase.Seams), len(phrase.Terms))]
		p.terms += len(phrase.Terms)
		if phrase.InTitle = t.operator == "title"; !phrase.InTitle {
			phrase.Field = t.operator
		}
		switch {
		case t.negated:
			p.Excluded = append(p.Excluded, phrase)
		case either:
			group := &p.Required[len(p.Required)-1]
			*group = append(*group, phrase)
		default:
			p.Required = append(p.Required, []Phrase{phrase})
		}
		p.afterWord = !t.negated
	}
}

// connected reports whether unit i belongs with the one before it.
func connected(text *words.Text, i int) bool {
	end, start := text.Units[i-1].End, text.Units[i].Start
	return end >= start || strings.Trim(narrow(text.Source[end:start]), connectors) == ""
}

// siteSpans reads a host or a path. A host that starts with *. or has no dot covers its
// subdomains, and a path that ends in * covers every longer name.
func siteSpans(site string) []urlkey.Span {
	if !strings.Contains(site, "/") {
		site = narrow(site)
	}
	if domain := strings.TrimLeft(site, "*."); !strings.ContainsAny(site, "/:") && (domain != site || !strings.Contains(site, ".")) {
		return urlkey.Spans(domain, urlkey.Domain)
	}
	if start, open := strings.CutSuffix(site, "*"); open {
		return urlkey.Spans(start, urlkey.Prefix)
	}
	return urlkey.Beneath(site)
}

func (p *parser) tooLong() { p.hint("The query is long, so its end was ignored.") }

func (p *parser) hint(sentence string) {
	if !slices.Contains(p.Hints, sentence) && len(p.Hints) < 3 {
		p.Hints = append(p.Hints, sentence)
	}
}
