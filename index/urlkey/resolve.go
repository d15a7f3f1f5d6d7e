package urlkey

import "strings"

// Resolve returns the absolute URL that ref names on the page at base. It is as lenient as a
// browser, and leaves escapes, raw bytes and the fragment as they were written.
func Resolve(base, ref string) string {
	b := Split(base)
	ref = stripWhiteSpace(ref)
	if n := schemeLength(ref); n > 0 {
		scheme := strings.ToLower(ref[:n])
		if !isWebScheme(scheme) {
			return scheme + ref[n:]
		}
		ref = forwardSlashes(ref[n+1:])
		if scheme != b.Scheme {
			return withAuthority(scheme, ref)
		}
	} else if isWebScheme(b.Scheme) {
		ref = forwardSlashes(ref)
	}
	if strings.HasPrefix(ref, "//") && b.Scheme != "" {
		return withAuthority(b.Scheme, ref)
	}

	ref, b.Fragment = cutBefore(ref, '#')
	path, query := cutBefore(ref, '?')
	if b.HasAuthority && b.Path == "" {
		b.Path = "/"
	}
	if path != "" || query != "" {
		b.Query = query
	}
	switch {
	case path == "":
	case path[0] == '/':
		b.Path = removeDotSegments(path)
	default:
		b.Path = removeDotSegments(b.Path[:strings.LastIndexByte(b.Path, '/')+1] + path)
	}
	return b.String()
}

// withAuthority builds a URL from a scheme and the text after it, which starts with a host after
// any number of slashes.
func withAuthority(scheme, rest string) string {
	p := Split(scheme + "://" + strings.TrimLeft(rest, "/"))
	host := strings.LastIndexByte(p.Authority, '@') + 1
	p.Authority = p.Authority[:host] + lowerASCII(p.Authority[host:])
	if p.Path == "" {
		p.Path = "/"
	}
	p.Path = removeDotSegments(p.Path)
	return p.String()
}

// cutBefore splits s before the first c, which stays at the start of rest.
func cutBefore(s string, c byte) (before, rest string) {
	if i := strings.IndexByte(s, c); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

// forwardSlashes turns the backslashes before the query into slashes, as browsers do.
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
