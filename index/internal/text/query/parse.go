package query

import (
	"slices"
	"strings"
	"unicode"

	"revenant/index/internal/hint"
	"revenant/index/internal/text/words"
	"revenant/index/urlkey"
	"revenant/internal/period"
)

const (
	maxLength = 2000 // bytes of a query
	maxTerms  = 64   // look-ups in the index

	quotes = `"“”„«»`
	// connectors hold the parts of an unquoted word together, as in e-mail and photo.jpg.
	connectors = `-_./'’@&・`
)

var operators = []string{"title", "site", "type", "from", "to", "collection", "has", "size", Sender, Recipient, Subject}

// Parse reads any text as a query. It leaves out what it cannot use, and says so in the query's Hints.
func Parse(typed string) *Query {
	p := parser{Query: &Query{}}
	if len(typed) > maxLength {
		typed = typed[:maxLength]
		p.tooLong()
	}
	rest := strings.TrimLeftFunc(strings.ToValidUTF8(typed, " "), unicode.IsSpace)
	for rest != "" {
		t, after := nextToken(rest)
		p.take(t)
		rest = strings.TrimLeftFunc(after, unicode.IsSpace)
	}
	p.Sites.Only = slices.Concat(p.sites...)
	if start, end := p.Period.Start, p.Period.End; !end.IsZero() && !start.Before(end) {
		p.hint(hint.DatesBackwards)
	}
	if p.Empty() && len(p.Hints) == 0 && strings.TrimSpace(typed) != "" {
		if strings.Contains(typed, "OR") {
			p.hint(hint.LoneOr)
		} else {
			p.hint(hint.NoWord)
		}
	}
	return p.Query
}

// A parser builds a Query from its tokens.
type parser struct {
	*Query
	sites         [][]urlkey.Span // the spans of each site: operator so far
	terms         int             // the number of index terms so far
	afterPhrase   bool            // the last token was a required phrase
	isAlternative bool            // OR came after that phrase, so the next one joins its group
	last          *token          // the last token other than OR, if any
	afterOr       bool            // OR came after that token
}

// take adds a token to the query.
func (p *parser) take(t token) {
	isBare := t.operator == "" && !t.quoted
	if isBare && !t.negated && (narrow(t.text) == "OR" || t.text == "|") {
		p.isAlternative = p.afterPhrase
		p.afterOr = p.last != nil
		return
	}
	if isBare && t.text == "AND" && p.afterPhrase {
		return
	}
	followsOr := p.afterOr && areAlternatives(*p.last, t)
	if p.afterOr && !followsOr {
		p.hint(hint.IgnoredOr)
	}
	p.last = &t
	p.afterOr = false
	isAlternative := p.isAlternative
	p.isAlternative = false
	p.afterPhrase = false
	switch value := strings.TrimSpace(t.text); {
	case t.operator != "" && value == "":
		p.hint(hint.EmptyOperator, t.operator)
	case t.operator == "site" && t.negated:
		p.Sites.add(true, siteSpans(value)...)
	case t.operator == "site":
		p.takeSite(siteSpans(value), followsOr)
	case t.operator == "type":
		p.Types.add(t.negated, strings.TrimPrefix(strings.ToLower(narrow(value)), "."))
	case t.operator == "collection":
		p.Collections.add(t.negated, value)
	case t.operator == "has":
		p.takeHas(t.negated, value)
	case t.operator == "size":
		p.Sizes.add(t.negated, strings.ToLower(narrow(value)))
	case t.negated && (t.operator == "from" || t.operator == "to"):
		p.hint(hint.ExcludedDate, t.operator, value)
	case t.operator == "from", t.operator == "to":
		p.takeDate(t.operator, narrow(value))
	default:
		p.takeWords(t, isAlternative)
	}
}

// areAlternatives reports whether a page needs to match only one of two tokens that have OR between them.
func areAlternatives(a, b token) bool {
	if a.negated || b.negated {
		return false
	}
	wordOperators := []string{"", "title", Sender, Recipient, Subject}
	if slices.Contains(wordOperators, a.operator) {
		return slices.Contains(wordOperators, b.operator)
	}
	return a.operator == b.operator && a.operator != "from" && a.operator != "to"
}

// takeSite adds a site as an alternative to the earlier ones. If it lies inside one of them or around one, and
// does not follow OR, only what it shares with them is left. So adding a facet's site always narrows a search.
func (p *parser) takeSite(spans []urlkey.Span, followsOr bool) {
	isNested := slices.ContainsFunc(p.sites, func(earlier []urlkey.Span) bool {
		return startsIn(spans, earlier) || startsIn(earlier, spans)
	})
	if followsOr || !isNested {
		p.sites = append(p.sites, spans)
		return
	}
	p.sites = [][]urlkey.Span{sharedSpans(slices.Concat(p.sites...), spans)}
}

// startsIn reports whether the first key of one site lies in another.
func startsIn(inner, outer []urlkey.Span) bool {
	return slices.ContainsFunc(outer, func(s urlkey.Span) bool { return s.Contains(inner[0].From) })
}

// sharedSpans returns the spans of the keys that lie in both lists.
func sharedSpans(some, others []urlkey.Span) []urlkey.Span {
	var shared []urlkey.Span
	for _, a := range some {
		for _, b := range others {
			both := urlkey.Span{From: max(a.From, b.From), To: min(a.To, b.To)}
			if both.From < both.To && !slices.Contains(shared, both) {
				shared = append(shared, both)
			}
		}
	}
	return shared
}

// takeDate narrows the query's period by the value of a from: or to: operator.
func (p *parser) takeDate(operator, value string) {
	date, err := period.Parse(value)
	switch {
	case err != nil && (!startsWithDigit(value) || strings.Contains(value, "@")):
		person := Sender
		if operator == "to" {
			person = Recipient
		}
		p.hint(hint.PersonAsDate, operator, value, person)
	case err != nil:
		p.hint(hint.BadDate, operator, value)
	case operator == "from":
		if date.Start.After(p.Period.Start) {
			p.Period.Start = date.Start
		}
	case p.Period.End.IsZero() || date.End.Before(p.Period.End):
		p.Period.End = date.End
	}
}

// takeWords adds a token's phrases. Punctuation other than the connectors splits an unquoted token into
// several phrases. A negated token, an alternative or a person's address stays one phrase, because splitting
// it would change its meaning.
func (p *parser) takeWords(t token, isAlternative bool) {
	text := words.SplitTyped(t.text)
	address := addressIn(t)
	whole := t.quoted || t.negated || isAlternative || address != ""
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
		phrase.PairHashes = phrase.PairHashes[:min(len(phrase.PairHashes), len(phrase.Terms))]
		p.terms += len(phrase.Terms)
		phrase.address = address
		phrase.InTitle = t.operator == "title"
		if !phrase.InTitle {
			phrase.Field = t.operator
		}
		switch {
		case t.negated:
			p.Excluded = append(p.Excluded, phrase)
		case isAlternative:
			group := &p.Required[len(p.Required)-1]
			*group = append(*group, phrase)
		default:
			p.Required = append(p.Required, []Phrase{phrase})
		}
		p.afterPhrase = !t.negated
	}
}

// connected reports whether nothing but connectors stands between unit i and the unit before it.
func connected(text *words.Text, i int) bool {
	end := text.Units[i-1].End
	start := text.Units[i].Start
	return end >= start || strings.Trim(narrow(text.Source[end:start]), connectors) == ""
}

// siteSpans reads a host or a path. A host that starts with *. or has no dot covers its
// subdomains, and a path that ends in * covers every longer name.
func siteSpans(site string) []urlkey.Span {
	if !strings.Contains(site, "/") {
		site = narrow(site)
	}
	domain := strings.TrimLeft(site, "*.")
	isBareHost := !strings.ContainsAny(site, "/:")
	coversSubdomains := domain != site || !strings.Contains(site, ".")
	if isBareHost && coversSubdomains {
		return urlkey.Spans(domain, urlkey.Domain)
	}
	if start, open := strings.CutSuffix(site, "*"); open {
		return urlkey.Spans(start, urlkey.Prefix)
	}
	return urlkey.Beneath(site)
}

func (p *parser) tooLong() { p.hint(hint.TooLong) }

// hint adds a sentence to the query's hints, unless it is there already or there are three.
func (p *parser) hint(kind hint.Kind, values ...string) {
	isSame := func(h hint.Hint) bool { return h.Kind == kind && slices.Equal(h.Values, values) }
	if !slices.ContainsFunc(p.Hints, isSame) && len(p.Hints) < 3 {
		p.Hints = append(p.Hints, hint.New(kind, values...))
	}
}
