package captures

import "time"

// A Source is a file or a site's folder that captures come from.
type Source struct {
	ID    uint32
	Path  string // absolute
	Kind  Kind
	State State
	// Replaces is the source that stays visible in this one's stead until this one is whole.
	Replaces uint32

	Collection string
	BaseURL    string
	Captured   time.Time
	Layout     string // of a site: the tool that made it

	// Size and ModTime are a file's when it was last read. A site's Size is that of its files.
	Size, ModTime int64
	// Resume is the offset in a container up to which all captures are stored.
	Resume int64
	// Sample is a checksum of bytes before Resume, which tells a grown file from a changed one.
	Sample uint32
	// Copies counts the seekable copies kept in the archive folder.
	Copies uint32
	// Checksum is that of the whole file, if it has copies: reading them says nothing of it.
	Checksum uint32
	// Generation is the archive's when the source was read. Each reindexing begins a new one.
	Generation uint32

	// Origin is the path at which a source that has been relocated was added. Ids of mail depend on it.
	Origin string
	// Depth counts the folders between a file and the path that was named to add it.
	Depth uint32
}

// Kind says what a source is. Its values are stored.
type Kind uint8

// The kinds of source.
const (
	Container Kind = iota // a WARC or ARC file
	Bundle                // a zip or tar that holds containers or sites
	Site                  // a folder of loose files
	Mailbox               // an EML or mbox file, which is read through a copy as WARC
)

// State says how far a source has come. Its values are stored.
type State uint8

// The states of a source.
const (
	Unfinished State = iota // not read to its end yet
	Whole
	Retired // removed or replaced; its rows are still to be deleted
)

// Visible reports whether the source's captures are served.
func (s *Source) Visible() bool {
	return s.State != Retired && s.Replaces == 0
}

func (s *Source) encode() []byte {
	return Encoder{}.Text(s.Path).Uint(uint64(s.Kind)).Uint(uint64(s.State)).Uint(uint64(s.Replaces)).
		Text(s.Collection).Text(s.BaseURL).Time(s.Captured).Text(s.Layout).
		Int(s.Size).Int(s.ModTime).Int(s.Resume).Uint(uint64(s.Sample)).Uint(uint64(s.Copies)).
		Uint(uint64(s.Checksum)).Uint(uint64(s.Generation)).Text(s.Origin).Uint(uint64(s.Depth))
}

func decodeSource(e Entry) (Source, bool, error) {
	key, d := Decode(e.Key), Decode(e.Value)
	s := Source{
		ID:   uint32(key.ordered()),
		Path: d.Text(), Kind: Kind(d.Uint()), State: State(d.Uint()), Replaces: uint32(d.Uint()),
		Collection: d.Text(), BaseURL: d.Text(), Captured: d.Time(), Layout: d.Text(),
		Size: d.Int(), ModTime: d.Int(), Resume: d.Int(), Sample: uint32(d.Uint()), Copies: uint32(d.Uint()),
		Checksum: uint32(d.Uint()), Generation: uint32(d.Uint()), Origin: d.Text(), Depth: uint32(d.Uint()),
	}
	return s, true, d.Err()
}

// NewSourceID returns an id that no source has ever had.
func (s *Store) NewSourceID() uint32 {
	return s.lastID.Add(1)
}

// PutSource stores a new or changed source.
func (b *Batch) PutSource(source Source) {
	b.set(sourceTable.sourceKey(source.ID), source.encode())
	b.sources = append(b.sources, source)
}

// DropSource forgets a source whose rows and problems have been removed.
func (b *Batch) DropSource(id uint32) {
	b.delete(sourceTable.sourceKey(id))
	b.delete(tallyTable.sourceKey(id))
	b.dropped = append(b.dropped, id)
}
