package screen

import "cmp"

// An answer is whether some rules grant access to an anonymous visitor, refuse it, or say nothing.
type answer uint8

const (
	unsaid answer = iota
	yes
	no
)

func answerOf(granted bool) answer {
	if granted {
		return yes
	}
	return no
}

// either combines rules of which one must grant access.
func (a answer) either(b answer) answer {
	if a == yes || b == yes {
		return yes
	}
	return cmp.Or(a, b)
}

// both combines rules of which none may refuse access.
func (a answer) both(b answer) answer {
	if a == no || b == no {
		return no
	}
	return cmp.Or(a, b)
}

// An access is what the rules for one folder, or for some files, say to an anonymous visitor.
type access struct {
	hosts      hostRules
	required   answer // required is the outcome of the Require lines.
	satisfyAny answer // satisfyAny is yes if passing either the host rules or the Require lines is enough.
}

// hostRules are the Order, Allow and Deny lines.
type hostRules struct {
	given       bool // At least one such line was read.
	allowFirst  bool // The order is allow,deny, which refuses by default.
	allowsAll   bool
	deniesAll   bool
	conditional bool // Some requests are denied, by a test that is not understood.
}

// admit reports whether the Order, Allow and Deny lines let an anonymous visitor in.
func (h hostRules) admit() bool {
	if h.allowFirst {
		return h.allowsAll && !h.deniesAll
	}
	return h.allowsAll || !h.deniesAll
}

// overriddenBy applies the rules of a subfolder or a section. As in Apache, inner rules of one kind replace
// all the outer rules of that kind.
func (a access) overriddenBy(inner access) access {
	if inner.hosts.given || inner.required == yes {
		a.hosts = inner.hosts
	}
	if inner.required == no {
		a.satisfyAny = unsaid // A folder that asks for a login is not opened by one above it.
	}
	a.required = cmp.Or(inner.required, a.required)
	a.satisfyAny = cmp.Or(inner.satisfyAny, a.satisfyAny)
	return a
}

// admits reports whether the rules together let an anonymous visitor in.
func (a access) admits() bool {
	hostsSuffice := a.satisfyAny == yes && a.hosts.given && !a.hosts.conditional
	if hostsSuffice && a.hosts.admit() {
		return true
	}
	return a.hosts.admit() && a.required != no
}

// closed is the access of rules that cannot be understood.
var closed = access{required: no, satisfyAny: no}
