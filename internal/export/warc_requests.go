package export

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/privacy"
	"revenant/internal/seq"
)

const formType = "application/x-www-form-urlencoded"

// impersonalFields are the fields of a request that say what was asked for, and nothing of who asked. Only these
// are copied, since a credential can have any name.
var impersonalFields = strings.Fields(`accept accept-charset accept-encoding accept-language cache-control connection
	content-encoding content-type if-modified-since if-none-match if-range pragma range sec-fetch-dest sec-fetch-mode
	sec-fetch-site sec-fetch-user upgrade-insecure-requests user-agent x-requested-with`)

// memberName matches the name of a member of JSON.
var memberName = regexp.MustCompile(`"[^"]*"(\s|%20)*:`)

// opaqueArgument stands in a key for a body that has no arguments.
const opaqueArgument = "__wb_post_data"

// A request is what the request record of a capture is written from.
type request struct {
	method string
	fields []warc.Field // of the HTTP header, without Host and Content-Length
	body   []byte
	marks  []warc.Field // for the header of the record
}

func (r *request) contentType() string { return warc.Get(r.fields, "Content-Type") }

// requestOf returns the request to write beside a capture, or nil if there is none. It is the source's own,
// without what could identify or authorize whoever made the crawl.
//
// The response to a POST always gets one, since other programs would otherwise take it for that to a GET.
func (w *warcWriter) requestOf(c *index.Capture) (*request, error) {
	var recorded *index.RecordedRequest
	if !c.Recovered && c.Message == "" {
		recorded, _ = w.archive.RecordedRequest(w.ctx, *c) // Its source may be offline, if another one gave the payload.
	}
	if !c.NotGET {
		if recorded == nil {
			return nil, nil
		}
		recorded.Body = nil
		return w.withoutCredentials(recorded)
	}
	method, posted := postedArguments(c)
	hidesAll := recorded != nil && isOpaque(posted) && privacy.MentionsSecret(recorded.Body)
	public := slices.Clone(posted)
	for i, argument := range posted {
		if name, _, _ := strings.Cut(argument, "="); hidesAll || isSecret(argument) {
			public[i] = name + "="
		}
	}
	if recorded != nil && slices.Equal(public, posted) && !holdsMoreThanItsKey(recorded) {
		return w.withoutCredentials(recorded)
	}
	if urlkey.RequestKey(c.URL, method, formType, asForm(posted)) != c.Key {
		return nil, errRequestLost
	}
	return &request{
		method: method, fields: []warc.Field{{Name: "Content-Type", Value: formType}}, body: asForm(public),
		marks: []warc.Field{{Name: madeField, Value: "from the key of its answer"}},
	}, nil
}

// asForm returns the form that has the given arguments of a key. A plus sign is escaped, since a form would read it as a space.
func asForm(arguments []string) []byte {
	return []byte(strings.ReplaceAll(strings.Join(arguments, "&"), "+", "%2B"))
}

// postedArguments returns the method of a capture, and the arguments of its key that come from the request's body.
func postedArguments(c *index.Capture) (method string, posted []string) {
	_, keyed, _ := strings.Cut(c.Key, "?")
	_, inURL, _ := strings.Cut(urlkey.Key(c.URL), "?")
	own := strings.Split(inURL, "&")
	for argument := range strings.SplitSeq(keyed, "&") {
		if i := slices.Index(own, argument); i >= 0 {
			own = slices.Delete(own, i, i+1)
		} else if name, found := strings.CutPrefix(argument, "__wb_method="); found {
			method = strings.ToUpper(name)
		} else {
			posted = append(posted, argument)
		}
	}
	return method, posted
}

// isSecret reports whether a posted argument is named like a secret, or holds JSON with a member that is.
func isSecret(argument string) bool {
	name, value, _ := strings.Cut(argument, "=")
	return privacy.NamesSecret(name) || slices.ContainsFunc(memberName.FindAllString(value, -1), privacy.NamesSecret)
}

func isOpaque(posted []string) bool {
	return len(posted) == 1 && strings.HasPrefix(posted[0], opaqueArgument+"=")
}

// holdsMoreThanItsKey reports whether a body has an uploaded file, or may have a password that its key does not
// show. A key has only the start of a body, and none of that of a PATCH or a DELETE.
func holdsMoreThanItsKey(r *index.RecordedRequest) bool {
	const surelyInKey = 1024
	contentType := warc.Get(r.Fields, "Content-Type")
	isUpload := strings.HasPrefix(strings.ToLower(contentType), "multipart/") && bytes.Contains(r.Body, []byte("filename="))
	if isUpload || len(r.Body) >= urlkey.BodyWindow {
		return true
	}
	isInKey := len(r.Body) <= surelyInKey && (r.Method == http.MethodPost || r.Method == http.MethodPut)
	if isInKey {
		return false
	}
	for argument := range strings.SplitSeq(urlkey.BodyAsQuery(contentType, r.Body), "&") {
		name, _, _ := strings.Cut(argument, "=")
		if isSecret(argument) || name == opaqueArgument && privacy.MentionsSecret(r.Body) {
			return true
		}
	}
	return false
}

// withoutCredentials returns a source's own request with only its impersonal fields, and names the others.
func (w *warcWriter) withoutCredentials(recorded *index.RecordedRequest) (*request, error) {
	r := &request{method: recorded.Method, body: recorded.Body}
	withheld := strings.FieldsFunc(warc.Get(recorded.Record, withheldField), func(c rune) bool { return c == ',' || c == ' ' })
	for _, field := range recorded.Fields {
		name := strings.ToLower(field.Name)
		isKept := slices.Contains(impersonalFields, name)
		if name == "referer" {
			var err error
			if isKept, err = w.isPublicURL(field.Value); err != nil {
				return nil, err
			}
		}
		isRewritten := name == "host" || name == "content-length" || name == "transfer-encoding"
		if isKept {
			r.fields = append(r.fields, field)
		} else if !isRewritten && !slices.Contains(withheld, name) {
			withheld = append(withheld, printable(name))
		}
	}
	r.marks = origin(recorded.Record)
	if made := warc.Get(recorded.Record, madeField); made != "" {
		r.marks = append(r.marks, warc.Field{Name: madeField, Value: printable(made)})
	}
	if len(withheld) > 0 {
		r.marks = append(r.marks, warc.Field{Name: withheldField, Value: printable(strings.Join(withheld, ", "))})
	}
	return r, nil
}

// isPublicURL reports whether anyone may know a URL, because it has a public capture under just that spelling.
func (w *warcWriter) isPublicURL(url string) (bool, error) {
	c, found, err := seq.First(w.archive.ForPublic().Lookup(w.ctx, index.Query{Key: urlkey.Key(url)}))
	// A key leaves out user names and session ids, which the URL may have.
	asked, captured := urlkey.Split(browserURL(url)), urlkey.Split(browserURL(c.URL))
	isSame := asked.Path == captured.Path && asked.Query == captured.Query && !strings.Contains(asked.Authority, "@")
	return found && isSame && !strings.Contains(url, "#"), fatal(err)
}

// block returns the request as it is sent for a URL.
func (r *request) block(url string) io.Reader {
	parts := urlkey.Split(url)
	var head strings.Builder
	fmt.Fprintf(&head, "%s %s%s HTTP/1.1\r\nHost: %s\r\n", printable(r.method), pathOf(parts), parts.Query, hostAndPort(parts))
	for _, field := range r.fields {
		fmt.Fprintf(&head, "%s: %s\r\n", field.Name, printable(field.Value))
	}
	if r.method != http.MethodGet && r.method != http.MethodHead {
		fmt.Fprintf(&head, "Content-Length: %d\r\n", len(r.body))
	}
	return io.MultiReader(strings.NewReader(head.String()+"\r\n"), bytes.NewReader(r.body))
}

// writeRequest writes a request record. responseID is empty if the response is still to come.
func (w *warcWriter) writeRequest(r *request, response *warc.Record, responseID string) (warc.Written, error) {
	fields := r.marks
	if responseID != "" {
		fields = append(slices.Clip(fields), warc.Field{Name: "WARC-Concurrent-To", Value: "<" + responseID + ">"})
	}
	written, err := w.records.Write(warc.Record{Type: "request", URL: response.URL, Date: response.Date, Fields: fields, Block: r.block(response.URL)})
	return written, fatal(err)
}

// indexedBody returns the body as the field requestBody of a WACZ's index has it. That is the query which
// ReplayWeb.page makes of a body, after JavaScript's decodeURI.
func (r *request) indexedBody() string {
	query := string(r.body)
	if !strings.HasPrefix(r.contentType(), formType) {
		query = urlkey.BodyAsQuery(r.contentType(), r.body)
	}
	return escapes.ReplaceAllStringFunc(query, func(escape string) string {
		if decoded := urlkey.Unescape(escape); !strings.ContainsAny(decoded, ";/?:@&=+$,#") {
			return decoded
		}
		return escape
	})
}

var escapes = regexp.MustCompile(`%[[:xdigit:]]{2}`)
