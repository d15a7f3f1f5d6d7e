package script

import "github.com/tdewolff/parse/v2/js"

// A kind is what a pair of brackets holds.
type kind uint8

const (
	block     kind = iota // statements
	class                 // the members of a class
	object                // an object literal or pattern, or the names of an import or export
	condition             // what follows if, for, while or with
	group                 // any other parentheses, square brackets, or a template's substitution
)

const (
	unknown   = -1
	maxLevels = 1 << 14 // Browsers refuse scripts that are nested far less deeply.
)

// A level is the script itself, or a bracket that is open.
type level struct {
	kind         kind
	firstPending int  // where its edits start in scanner.pending
	isPattern    bool // it is known to declare names
	isValue      bool // it is the body of a function or class expression
	isEval       bool // it holds the arguments of eval, and the first has not ended
	hasLocation  bool // it is an object with the key "location"

	chain      int  // where the current expression of the form a.b[c](d) starts, or unknown
	isOptional bool // the chain has a "?."
	awaitsCall bool // the chain starts with "new", and its arguments have not come

	declares   bool // a var, let or const statement is being read
	ternaries  int  // how many "?" wait for their ":"
	classIsDue bool // the next brace opens a class
	valueIsDue bool // the next body is that of a function or class expression

	evalArgument int // where the argument of its latest call of eval starts
}

// A scanner follows the structure of a script as far as is needed to tell what each word does.
type scanner struct {
	tokens
	hooks  bool
	levels []level

	previous      js.TokenType // IdentifierToken for any word that is used as a name
	afterValue    bool         // the previous token ends an expression
	afterHead     bool         // a statement follows the previous token, which is ")" or ":"
	previousStart int
	importEnd     int  // where the latest import that is a call ends
	evalIsDue     bool // the previous token is the name eval

	edits []Edit
	// pending are the edits that are wrong if a bracket around them turns out to hold parameters or
	// a pattern, which shows only after it has closed.
	pending []Edit
	wraps   int
}

func (s *scanner) level() *level { return &s.levels[len(s.levels)-1] }

func (s *scanner) scan() {
	s.previous = js.SemicolonToken
	for len(s.levels) < maxLevels && s.next(s.afterValue) {
		isHead := false
		switch token := s.token; {
		case js.IsIdentifierName(token), token == js.PrivateIdentifierToken:
			s.word()
		case token == js.StringToken:
			s.quoted()
			s.literal()
		case js.IsNumeric(token), token == js.RegExpToken:
			s.literal()
		default:
			isHead = s.punctuation()
		}
		s.previous = s.token
		s.previousStart = s.start
		s.afterHead = isHead
	}
	s.edits = append(s.edits, s.pending...)
}

func (s *scanner) literal() {
	s.startChain(unknown)
	s.afterValue = true
}

// startChain notes the first token of an expression.
func (s *scanner) startChain(start int) {
	if s.previous == js.NewToken {
		return
	}
	l := s.level()
	l.chain = start
	l.isOptional = false
	l.awaitsCall = false
}

// punctuation handles any token but a word or a literal. It reports whether the token ends the head
// of a statement, such as "if (a)" or "case 1:".
func (s *scanner) punctuation() (isHead bool) {
	l := s.level()
	switch s.token {
	case js.OpenParenToken, js.OpenBracketToken, js.TemplateStartToken:
		s.openGroup()
	case js.OpenBraceToken:
		s.openBrace()
	case js.CloseParenToken, js.CloseBracketToken, js.CloseBraceToken, js.TemplateEndToken:
		return s.close()
	case js.TemplateToken:
		s.literal()
		return false
	case js.IncrToken, js.DecrToken:
		l.chain = unknown
		return false
	case js.OptChainToken:
		l.isOptional = true
	case js.QuestionToken:
		l.ternaries++
	case js.ColonToken:
		isHead = l.ternaries == 0 && l.kind == block
		l.ternaries = max(0, l.ternaries-1)
	case js.SemicolonToken:
		l.declares = false
	case js.CommaToken:
		s.endEvalArgument()
	}
	s.afterValue = false
	return isHead
}

func (s *scanner) push(l level) {
	l.chain = unknown
	l.firstPending = len(s.pending)
	s.levels = append(s.levels, l)
}

func (s *scanner) openGroup() {
	inner := level{kind: group, isPattern: s.isDeclared()}
	switch s.previous {
	case js.IfToken, js.ForToken, js.WhileToken, js.WithToken:
		inner.kind = condition
	}
	switch {
	case !s.afterValue && s.previous != js.OptChainToken:
		s.startChain(s.start)
	case s.token == js.OpenParenToken:
		s.level().awaitsCall = false
		inner.isEval = s.evalIsDue
	case s.token == js.OpenBracketToken && s.following().has(`"location"]`, `'location']`, `"eval"]`, `"eval" ]`, `'eval']`):
		s.hookMember()
	}
	s.evalIsDue = false
	if inner.isEval {
		s.level().evalArgument = s.end
	}
	s.push(inner)
}

func (s *scanner) openBrace() {
	outer := s.level()
	inner := level{kind: object}
	switch {
	case s.isDeclared(), s.previous == js.ImportToken, s.previous == js.ExportToken:
		inner.isPattern = true
	case outer.classIsDue:
		inner.kind = class
	case s.startsStatement(), s.previous == js.ArrowToken:
		inner.kind = block
	}
	inner.isValue = inner.kind == object || outer.valueIsDue
	outer.classIsDue = false
	outer.valueIsDue = false
	s.push(inner)
}

// close ends the innermost level, and reports whether that was a condition.
func (s *scanner) close() bool {
	s.afterValue = true
	if len(s.levels) == 1 {
		return false
	}
	s.endEvalArgument()
	closed := *s.level()
	s.levels = s.levels[:len(s.levels)-1]
	if s.token == js.CloseBraceToken {
		s.level().chain = unknown
		s.afterValue = closed.isValue
	}
	if closed.kind == condition {
		s.afterValue = false
	}
	s.settle(&closed)
	if closed.hasLocation {
		s.hookDestructured()
	}
	return closed.kind == condition
}

// settle keeps or drops the pending edits of a level that has closed, or leaves them to the next.
func (s *scanner) settle(closed *level) {
	if len(s.pending) == closed.firstPending {
		return
	}
	next := s.following()
	isParameters := s.token == js.CloseParenToken && next.has("{", "=>")
	switch {
	case closed.kind == block, closed.kind == class, closed.kind == condition:
		s.edits = append(s.edits, s.pending[closed.firstPending:]...)
	case closed.isPattern, isParameters, next.assigns(), next.iterates():
	default:
		return
	}
	s.pending = s.pending[:closed.firstPending]
}

// startsStatement reports whether a statement may begin at the current token.
func (s *scanner) startsStatement() bool {
	switch s.previous {
	case js.ElseToken, js.DoToken, js.TryToken, js.CatchToken, js.FinallyToken, js.CloseBraceToken:
		return true
	case js.SemicolonToken, js.OpenBraceToken:
		return s.level().kind == block
	}
	return s.afterValue || s.afterHead
}

// isDeclared reports whether the current token is the name or the pattern of a declaration.
func (s *scanner) isDeclared() bool {
	switch s.previous {
	case js.VarToken, js.LetToken, js.ConstToken:
		return true
	}
	return s.previous == js.CommaToken && s.level().declares
}

// isKey reports whether the current word names a member of an object literal or a class.
func (s *scanner) isKey() bool {
	afterModifier := s.afterValue && s.token != js.InToken && s.token != js.InstanceofToken
	switch s.level().kind {
	case object:
		return afterModifier || s.previous == js.OpenBraceToken || s.previous == js.CommaToken
	case class:
		return afterModifier || s.previous == js.OpenBraceToken || s.previous == js.CloseBraceToken || s.previous == js.SemicolonToken
	}
	return false
}
