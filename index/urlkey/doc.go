// Package urlkey turns URLs into the keys that an archive's captures are sorted by, and knows which
// other URLs may hold the same page.
//
// [Key] gives the same key to all the usual spellings of a URL. A key is a SURT (Sort-friendly URI
// Reordering Transform) in pywb's convention: the key of http://www.Example.org/A/?b&a is
// org,example)/a?a&b. It holds only printable ASCII without spaces. [RequestKey] also takes in the
// method and body of a request such as a POST.
//
// To look URLs up in a sorted index, [Spans] and [Beneath] give the ranges of keys that a query
// covers. When a URL is not there, [Variants] lists others that are worth trying.
//
// [Split], [Resolve] and [Normalize] take URLs apart and put them together. Unlike net/url they
// accept any text, because old sites had many URLs that are not valid.
//
// Keys are stored, so a change to them is a change of the archive's format.
package urlkey
