package urlkey

import "strings"

// Resolve returns the absolute URL that ref names on the page at base. It is as lenient as a
// browser, and leaves escapes, raw bytes and the fragment as they were written.
func Resolve(base, ref string) string {
	b := split(base)
	ref = tidy(ref)
	if n := schemeLength(ref); n > 0 {
		scheme := strings.ToLower(ref[:n])
		if !isWebScheme(scheme) {
			return scheme + ref[n:]
		}
		ref = forwardSlashes(ref[n+1:])
		if scheme != b.scheme {
			return withAuthority(scheme, ref)
		}
	} else if isWebScheme(b.scheme) {
		ref = forwardSlashes(ref)
	}
	if strings.HasPrefix(ref, "//") && b.scheme != "" {
		return withAuthority(b.scheme, ref)
	}

	ref, b.fragment = cutBefore(ref, '#')
	path, query := cutBefore(ref, '?')
	if b.hasAuthority && b.path == "" {
		b.path = "/"
	}
	if path != "" || query != "" {
		b.query = query
	}
	switch {
	case path == "":
	case path[0] == '/':
		b.path = removeDotSegments(path)
	default:
		b.path = removeDotSegments(b.path[:strings.LastIndexByte(b.path, '/')+1] + path)
	}
	return b.String()
}

func withAuthority(scheme, rest string) string {
	p := split(scheme + "://" + strings.TrimLeft(rest, "/"))
	host := strings.LastIndexByte(p.authority, '@') + 1
	p.authority = p.authority[:host] + lowerASCII(p.authority[host:])
	if p.path == "" {
		p.path = "/"
	}
	p.path = removeDotSegments(p.path)
	return p.String()
}

func cutBefore(s string, c byte) (before, rest string) {
	if i := strings.IndexByte(s, c); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

// forwardSlashes reads backslashes before the query as slashes.
func forwardSlashes(ref string) string {
	if strings.IndexByte(ref, '\\') < 0 {
		return ref
	}
	end := strings.IndexAny(ref, "?#")
	if end < 0 {
		end = len(ref)
	}
	return strings.ReplaceAll(ref[:end], `\`, "/") + ref[end:]
}

func removeDotSegments(path string) string {
	if !strings.Contains(path, "/.") && !strings.Contains(path, "/%2") {
		return path
	}
	segments := strings.Split(path, "/")
	kept := segments[:1]
	for i := 1; i < len(segments); i++ {
		switch lowerASCII(segments[i]) {
		case "..", ".%2e", "%2e.", "%2e%2e":
			kept = kept[:max(1, len(kept)-1)]
		case ".", "%2e":
		default:
			kept = append(kept, segments[i])
			continue
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return strings.Join(kept, "/")
}
