package contents

import (
	"io"
	"strings"

	"revenant/index/warc"
	"revenant/internal/mail/mailformat"
)

// These limits must equal those of the archive's list of messages, since an Item is compared with
// the values in that list.
const (
	maxListedID    = 1000
	maxHeadersJSON = 8 << 20
)

// walkMail yields each message of an mbox, or the one of an EML file.
func (w *walker) walkMail(content *io.SectionReader, at location) error {
	number := 0
	for raw, err := range mailformat.Split(content) {
		number++
		if err != nil {
			w.markIncomplete(at, err)
			return nil
		}
		item, err := messageItem(&raw, number)
		if err != nil {
			w.markIncomplete(at, err)
			return nil
		}
		if err := w.yield(item, at); err != nil {
			return err
		}
		if err := w.walkAttachments(raw, at); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) walkAttachments(raw mailformat.Raw, at location) error {
	message, err := mailformat.Parse(raw)
	if err != nil {
		w.markIncomplete(at, err)
		return nil
	}
	for _, part := range message.Attachments {
		if err := w.walkEnclosed(part.Open(), part.Name, at); err != nil {
			return err
		}
	}
	return nil
}

func messageItem(raw *mailformat.Raw, number int) (Item, error) {
	header, err := raw.Header()
	if err != nil {
		return Item{}, err
	}
	original, err := raw.Digest()
	if err != nil {
		return Item{}, err
	}
	id := header.DecodedID()
	base, _ := mailformat.BaseURI(id, number)
	return Item{URL: base + "/" + mailformat.BodyName, MessageID: listedID(id), Original: original}, nil
}

// listedID shortens a message id in the same way as the archive's list of messages.
func listedID(id string) string {
	return strings.ToValidUTF8(id[:min(len(id), maxListedID)], "")
}

// isMailHeader reports whether a record is the headers.json that identifies a message in a mail
// WARC.
func isMailHeader(record *warc.Reader) bool {
	_, name, own := mailformat.SplitURI(record.URL)
	return own && name == mailformat.HeadersName && record.Type == "response"
}

// readMailHeader returns the identifiers in a headers.json record. It reports no errors, since the
// scan reports damage, and an attachment of that name need not be JSON.
func readMailHeader(record *warc.Reader) (messageID, original string) {
	message, err := record.Message()
	if err != nil {
		return "", ""
	}
	original = strings.Clone(warc.Get(message.Fields, mailformat.OriginalField))
	content, err := io.ReadAll(io.LimitReader(message, maxHeadersJSON))
	if err != nil {
		return "", original
	}
	header, err := mailformat.ParseJSON(content)
	if err != nil {
		return "", original
	}
	return listedID(header.ID()), original
}
