package mailbox

import "revenant/index/internal/captures"

func (l *Line) encode() captures.Encoder {
	return captures.Encoder{}.Text(l.Member).Bool(l.Mbox).Text(l.Subfolder).Text(l.Key)
}

func (l *Line) decode(d *captures.Decoder) {
	l.Member, l.Mbox, l.Subfolder, l.Key = d.Text(), d.Bool(), d.Text(), d.Text()
}

func (e *Entry) encode() []byte {
	out := e.Line.encode().Time(e.Date).Bool(e.GuessedDate).
		Text(e.Subject).Text(e.From).Text(e.To).Text(e.Cc).Text(e.Bcc).Text(e.MessageID)
	for _, list := range [][]string{e.References, e.Warnings} {
		out = out.Uint(uint64(len(list)))
		for _, text := range list {
			out = out.Text(text)
		}
	}
	out = out.Uint(uint64(e.Conversion)).Uint(uint64(e.Copy)).Int(e.Body).Int(e.Headers).Uint(uint64(len(e.Attachments)))
	for _, a := range e.Attachments {
		out = out.Int(a.Offset).Text(a.Name).Text(a.ContentID)
	}
	return out
}

func decodeEntry(ref Ref, value []byte) (Entry, error) {
	e, d := Entry{Line: Line{Ref: ref}}, captures.Decode(value)
	e.decode(&d)
	e.Date, e.GuessedDate = d.Time(), d.Bool()
	e.Subject, e.From, e.To, e.Cc, e.Bcc, e.MessageID = d.Text(), d.Text(), d.Text(), d.Text(), d.Text(), d.Text()
	for _, list := range []*[]string{&e.References, &e.Warnings} {
		for count := d.Uint(); count > 0 && d.More(); count-- {
			*list = append(*list, d.Text())
		}
	}
	e.Conversion, e.Copy, e.Body, e.Headers = Conversion(d.Uint()), uint32(d.Uint()), d.Int(), d.Int()
	for count := d.Uint(); count > 0 && d.More(); count-- {
		e.Attachments = append(e.Attachments, Attachment{Offset: d.Int(), Name: d.Text(), ContentID: d.Text()})
	}
	return e, d.Err()
}
