package shards

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"slices"
)

// This file reads a bbolt database from its bytes, because bbolt itself cannot be used to check one.
// It trusts its pages, so a damaged page can overflow the stack or exhaust memory, which cannot be
// recovered from. It also falls back silently to the previous transaction, and cannot read a file
// that is open for writing.
//
// Numbers are in the machine's byte order. Their sizes are given in bytes.
//
//	page      number 8, kind 2, number of elements 2, further pages 4, and then:
//	meta      magic 4, version 4, page size 4, flags 4, root bucket 16, free list's page 8,
//	          number of pages 8, transaction 8, FNV-1a of all that 8
//	branch    for each element: distance to its key 4, key size 4, child's page 8
//	leaf      for each element: 1 if a bucket 4, distance to its key 4, key size 4, value size 4
//	free list for each element: page 8
//	bucket    root page 8, sequence 8, and a leaf page if the root page is 0
const (
	pageHeaderSize   = 16
	elementSize      = 16
	bucketHeaderSize = 16
	metaSize         = 64

	branchPage   = 0x01
	leafPage     = 0x02
	freeListPage = 0x10

	// longFreeList, in place of a free list's number of elements, means that the first element holds the
	// real number.
	longFreeList = 0xffff
	// maxNesting is more levels of buckets than bleve uses.
	maxNesting = 8
)

var native = binary.NativeEndian

// A bucket is the keys of a bbolt bucket, each with a value or a bucket of its own.
type bucket struct {
	values  map[string][]byte
	buckets map[string]*bucket
	least   []byte // no key that is still to be read may come before this
}

// A boltReader walks a database. Its methods report whether what they read is sound.
type boltReader struct {
	data     []byte
	pageSize uint64
	used     []bool // by page number: the page has been reached, or is on the free list
}

// parseBolt returns the root bucket of a database, if both meta pages are sound, all keys are in
// order, and every page is either free or used once.
func parseBolt(data []byte) (root *bucket, sound bool) {
	meta, sound := newestMeta(data)
	if !sound {
		return nil, false
	}
	r := boltReader{data: data, pageSize: uint64(native.Uint32(meta[8:]))}
	pages := native.Uint64(meta[40:])
	if pages > uint64(len(data))/r.pageSize {
		return nil, false
	}
	r.used = make([]bool, pages)
	if !r.use(0) || !r.use(1) || !r.readFreeList(native.Uint64(meta[32:])) {
		return nil, false
	}
	root, sound = r.readBucket(meta[16:32], 0)
	return root, sound && !slices.Contains(r.used, false)
}

// newestMeta returns the one of the two meta pages that has the later transaction. Both must be sound.
func newestMeta(data []byte) (meta []byte, sound bool) {
	first, sound := metaAt(data, 0)
	if !sound {
		return nil, false
	}
	second, sound := metaAt(data, uint64(native.Uint32(first[8:])))
	if !sound {
		return nil, false
	}
	if native.Uint64(second[48:]) > native.Uint64(first[48:]) {
		return second, true
	}
	return first, true
}

func metaAt(data []byte, offset uint64) (meta []byte, sound bool) {
	meta, sound = within(data, offset+pageHeaderSize, metaSize)
	if !sound {
		return nil, false
	}
	hash := fnv.New64a()
	hash.Write(meta[:56])
	pageSize := native.Uint32(meta[8:])
	return meta, hash.Sum64() == native.Uint64(meta[56:]) && pageSize >= pageHeaderSize+metaSize
}

// within returns a part of data, and reports whether it lies inside.
func within(data []byte, offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil, false
	}
	return data[offset : offset+size], true
}

// use marks a page as used. It returns false if the page does not exist or was used before.
func (r *boltReader) use(number uint64) bool {
	if number >= uint64(len(r.used)) || r.used[number] {
		return false
	}
	r.used[number] = true
	return true
}

// page returns the bytes of a page and of the further pages that continue it, and marks them all as used.
func (r *boltReader) page(number uint64) ([]byte, bool) {
	if !r.use(number) {
		return nil, false
	}
	page := r.data[number*r.pageSize:]
	count := 1 + uint64(native.Uint32(page[12:]))
	for further := number + 1; further < number+count; further++ {
		if !r.use(further) {
			return nil, false
		}
	}
	return page[:count*r.pageSize], native.Uint64(page) == number
}

func (r *boltReader) readFreeList(number uint64) bool {
	page, sound := r.page(number)
	if !sound || native.Uint16(page[8:]) != freeListPage {
		return false
	}
	count := uint64(native.Uint16(page[10:]))
	elements := page[pageHeaderSize:]
	if count == longFreeList {
		count = native.Uint64(elements)
		elements = elements[8:]
	}
	if count > uint64(len(elements)/8) {
		return false
	}
	for i := range count {
		if !r.use(native.Uint64(elements[8*i:])) {
			return false
		}
	}
	return true
}

func (r *boltReader) readBucket(value []byte, nesting int) (*bucket, bool) {
	if len(value) < bucketHeaderSize || nesting > maxNesting {
		return nil, false
	}
	b := &bucket{values: map[string][]byte{}, buckets: map[string]*bucket{}}
	root := native.Uint64(value)
	if root == 0 {
		return b, r.readElements(b, value[bucketHeaderSize:], nesting)
	}
	page, sound := r.page(root)
	return b, sound && r.readElements(b, page, nesting)
}

func (r *boltReader) readElements(b *bucket, page []byte, nesting int) bool {
	if len(page) < pageHeaderSize {
		return false
	}
	kind := native.Uint16(page[8:])
	count := int(native.Uint16(page[10:]))
	if pageHeaderSize+count*elementSize > len(page) {
		return false
	}
	read := r.readLeafElement
	if kind == branchPage && count > 0 {
		read = r.readBranchElement
	} else if kind != leafPage {
		return false
	}
	for i := range count {
		if !read(b, page[pageHeaderSize+i*elementSize:], nesting) {
			return false
		}
	}
	return true
}

func (r *boltReader) readBranchElement(b *bucket, element []byte, nesting int) bool {
	key, sound := within(element, uint64(native.Uint32(element)), uint64(native.Uint32(element[4:])))
	if !sound || len(key) == 0 || bytes.Compare(key, b.least) < 0 {
		return false
	}
	b.least = key
	child, sound := r.page(native.Uint64(element[8:]))
	return sound && r.readElements(b, child, nesting)
}

func (r *boltReader) readLeafElement(b *bucket, element []byte, nesting int) bool {
	keySize := uint64(native.Uint32(element[8:]))
	valueSize := uint64(native.Uint32(element[12:]))
	both, sound := within(element, uint64(native.Uint32(element[4:])), keySize+valueSize)
	if !sound || keySize == 0 {
		return false
	}
	key, value := both[:keySize], both[keySize:]
	if bytes.Compare(key, b.least) < 0 {
		return false
	}
	b.least = append(bytes.Clone(key), 0)
	switch native.Uint32(element) {
	case 0:
		b.values[string(key)] = value
	case 1:
		b.buckets[string(key)], sound = r.readBucket(value, nesting+1)
	default:
		return false
	}
	return sound
}
