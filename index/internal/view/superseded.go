package view

import (
	"cmp"

	"revenant/index/internal/mailtable"
	"revenant/internal/seq"
)

// Superseded returns the ids of the messages that were added as EML or mbox, and whose collection also
// has a WARC made from the same bytes. Only the WARC is listed, since it may also hold the images.
// The map is not nil, and must not be changed.
func (v *View) Superseded() (map[string]bool, error) {
	return v.gate.superseded.Get(v, "", v.findSuperseded)
}

// A mailOriginal identifies the original bytes of a message, within one collection.
type mailOriginal struct{ content, collection string }

func (v *View) findSuperseded() (map[string]bool, error) {
	ids, exported := map[string]bool{}, map[mailOriginal]bool{}
	for _, conversion := range []mailtable.Conversion{mailtable.OnAdding, mailtable.Exported} {
		if found, err := seq.Any(v.mailTable().Converted(conversion)); !found {
			return ids, err
		}
	}
	return ids, cmp.Or(
		v.eachOriginal(mailtable.Exported, func(_ string, o mailOriginal) { exported[o] = true }),
		v.eachOriginal(mailtable.OnAdding, func(id string, o mailOriginal) {
			if exported[o] {
				ids[id] = true
			}
		}))
}

func (v *View) eachOriginal(conversion mailtable.Conversion, visit func(id string, o mailOriginal)) error {
	for ref, err := range v.mailTable().Converted(conversion) {
		if err != nil {
			return err
		}
		if source, served := v.served(ref.Source); served {
			visit(ref.ID, mailOriginal{ref.ID[:mailtable.ContentLength], source.Collection})
		}
	}
	return nil
}
