package script

import (
	"bytes"
	"regexp"

	"github.com/tdewolff/parse/v2/js"
)

// word handles a name or a keyword.
func (s *scanner) word() {
	switch {
	case s.previous == js.DotToken, s.previous == js.OptChainToken:
		if s.is("location") || s.is("postMessage") || s.is("eval") {
			s.hookMember()
		}
	case s.isKey() && !s.level().classIsDue:
		s.key()
	case s.isKeyword():
		s.keyword()
		return
	default:
		s.name()
	}
	if s.token != js.FromToken && s.token != js.AsToken {
		s.token = js.IdentifierToken
	}
	s.afterValue = true
}

func (s *scanner) isKeyword() bool {
	switch s.token {
	case js.ThisToken, js.SuperToken, js.NullToken, js.TrueToken, js.FalseToken:
		return false
	case js.LetToken:
		next := s.following()
		return next.has("[", "{") || js.IsIdentifierStart(next)
	case js.OfToken:
		return s.afterValue && s.level().kind == condition
	case js.AwaitToken, js.YieldToken:
		return true
	}
	return js.IsReservedWord(s.token)
}

func (s *scanner) keyword() {
	l := s.level()
	if s.afterValue && s.token != js.InToken && s.token != js.InstanceofToken {
		l.declares = false // A statement has ended without a semicolon.
	}
	isValue := false
	switch s.token {
	case js.VarToken, js.LetToken, js.ConstToken:
		l.declares = true
	case js.FunctionToken, js.ClassToken:
		// A function after "async" may be either, and an expression is the safe guess.
		isAsync := s.previous == js.IdentifierToken && s.token == js.FunctionToken && endsWithAsync(s.text[:s.start])
		l.valueIsDue = isAsync || !s.startsStatement() && s.previous != js.ExportToken
		l.classIsDue = s.token == js.ClassToken
	case js.NewToken:
		s.startChain(s.start)
		l.awaitsCall = true
	case js.AwaitToken:
		if s.previous == js.ForToken {
			s.token = js.ForToken
		}
	case js.ImportToken:
		isValue = s.importKeyword()
	}
	s.afterValue = isValue
}

func endsWithAsync(text []byte) bool {
	const word = "async "
	return len(text) >= len(word) && string(text[len(text)-len(word):]) == word
}

// importKeyword reports whether "import" starts an expression, and hooks it if it is a call.
func (s *scanner) importKeyword() (isValue bool) {
	next := s.following()
	if !next.has("(", ".") {
		s.level().declares = true
		return false
	}
	s.startChain(s.start)
	if next.has("(") {
		s.wrap(&s.pending, s.start, s.end, Hooks+".importer((u,o)=>", "(u,o))")
		s.importEnd = s.end
	}
	const ownURL = ".meta.url"
	if rest, found := bytes.CutPrefix(s.text[s.end:], []byte(ownURL)); found && !js.IsIdentifierContinue(rest) {
		if !ahead(bytes.TrimSpace(rest[:min(len(rest), len(" = "))])).assigns() {
			s.wrap(&s.edits, s.start, s.end+len(ownURL), Hooks+".restore(", ")")
		}
	}
	return true
}

// quoted notes a string that names a module.
func (s *scanner) quoted() {
	// In import("a" + b) the string is only a part of the module's name.
	isDynamic := s.previous == js.OpenParenToken && s.start == s.importEnd+1 && s.importEnd > 0 && s.following().has(")")
	length := s.end - s.start - len(`""`)
	if (isDynamic || s.previous == js.FromToken || s.previous == js.ImportToken) && length > 0 {
		s.edits = append(s.edits, Edit{At: s.start + 1, Length: length})
	}
}

// key handles the name of a member in an object literal, a pattern or a class.
func (s *scanner) key() {
	l := s.level()
	l.chain = unknown
	if l.kind != object || s.afterValue || !s.is("location") {
		return
	}
	l.hasLocation = true
	if s.following().has(",", "}") {
		s.wrap(&s.pending, s.start, s.end, "location:"+Hooks+".see(", ")")
	}
}

// name handles a word that declares a variable or refers to one.
func (s *scanner) name() {
	l := s.level()
	if s.afterValue && s.previous != js.AsToken {
		l.declares = false
	}
	s.startChain(s.start)
	if s.token == js.SuperToken {
		l.chain = unknown
	}
	if s.token != js.IdentifierToken || !s.mayBeReference() {
		return
	}
	switch {
	case s.is("location"):
		s.hookLocation()
	case s.is("postMessage") && s.following().has("(") && s.previous != js.MulToken:
		s.wrap(&s.pending, s.start, s.end, Hooks+".see(", ")")
	case s.is("eval"):
		s.hookEval()
	}
}

// hookEval handles the bare name "eval". A direct call must keep the name, or it would lose its
// scope, and "(eval)(x)" is one too.
func (s *scanner) hookEval() {
	next := s.following()
	s.evalIsDue = next.has("(")
	if next.has(",", ";", ".call(", ".apply(") || next.has(")") && s.previous != js.OpenParenToken {
		s.wrap(&s.pending, s.start, s.end, Hooks+".see(", ")")
	}
}

func (s *scanner) mayBeReference() bool {
	switch s.previous {
	case js.FunctionToken, js.ClassToken, js.AsToken, js.ImportToken, js.NewToken, js.IncrToken, js.DecrToken:
		return false
	}
	return !s.isDeclared()
}

// hookLocation handles the bare name "location".
func (s *scanner) hookLocation() {
	next := s.following()
	isLabel := next.has(":") && s.level().ternaries == 0
	afterJump := s.previous == js.BreakToken || s.previous == js.ContinueToken
	switch {
	case next.has(".", "?.", "["):
		s.wrap(&s.edits, s.start, s.end, Hooks+".see(", ")")
	case next.assigns(), next.has("+="):
		s.wrap(&s.pending, s.start, s.end, Hooks+".variable(", ",v=>location=v).href")
	case isLabel, afterJump, next.iterates(), next.has("(", "=>", "++", "--"):
	case next.has("-=", "*=", "/=", "%=", "&=", "|=", "^=", "**=", "<<=", ">>=", ">>>=", "&&=", "||=", "??="):
	default:
		s.wrap(&s.pending, s.start, s.end, Hooks+".see(", ")")
	}
}

// hookMember wraps the object whose member is being named.
func (s *scanner) hookMember() {
	l := s.level()
	if l.chain == unknown || l.awaitsCall {
		return
	}
	closing := ")"
	end := s.previousStart
	switch {
	case s.token == js.OpenBracketToken && l.isOptional:
		return
	case s.token == js.OpenBracketToken:
		end = s.start
	case l.isOptional && s.previous == js.DotToken:
		closing = ")?" // The call would otherwise end the chain that "?." cuts short.
	}
	s.wrap(&s.edits, l.chain, end, Hooks+".at(", closing)
}

// plainValue matches the assignment of a name, or of a member of one, that nothing continues.
var plainValue = regexp.MustCompile(`^=\s*([\w$]+(?:\.[\w$]+)*)(?:\s*(?:[,;)}]|$)|[ \t\r]*\n\s*[\w$/])`)

// hookDestructured wraps the value from which a pattern that has just closed takes "location".
func (s *scanner) hookDestructured() {
	const longestValue = 256
	next := s.following()
	if found := plainValue.FindSubmatchIndex(next[:min(len(next), longestValue)]); found != nil && found[1] < longestValue {
		start := len(s.text) - len(next)
		s.wrap(&s.edits, start+found[2], start+found[3], Hooks+".at(", ")")
	}
}

// endEvalArgument wraps the first argument of eval, if that ends at the current token.
func (s *scanner) endEvalArgument() {
	l := s.level()
	if l.isEval {
		l.isEval = false
		s.wrap(&s.pending, s.levels[len(s.levels)-2].evalArgument, s.start, Hooks+".code(", ")")
	}
}

// wrap adds to a list the edits that put text around a part of the script. Of the wraps that start
// at one position, the latest is the outermost.
func (s *scanner) wrap(list *[]Edit, start, end int, opening, closing string) {
	if !s.hooks || start == end {
		return
	}
	if start > 0 && js.IsIdentifierEnd(s.text[:start]) {
		opening = " " + opening // As in "return(a).location".
	}
	s.wraps++
	*list = append(*list, Edit{At: start, Insert: opening, order: -s.wraps}, Edit{At: end, Insert: closing, order: s.wraps})
}
