// Package warc reads WARC and ARC files as they are found in practice, with the HTTP messages in
// them, and writes WARC files that follow the standard.
//
// # Reading
//
// [NewContainer] detects the format and compression of a file. [Container.Scan] goes through its
// records and reports the [Extent] of each, which an index can store. [Open] later returns the
// record at an extent without reading the rest of the file.
//
// A record is a [Reader], which has the header's fields and reads the record's content, called its
// block. [Reader.Message] parses the HTTP message in the block. The message reads the payload
// without chunk framing, and [Message.Coding] and [Decode] remove a content coding such as gzip.
//
// Damage does not stop a scan. It is reported as a [Problem], and the scan resumes at the next
// record. The file's own read errors are returned as errors, and are never reported as damage.
//
// # Compression
//
// A file may be plain, gzip or zstd. A gzip member and a zstd frame are both called a member here.
// Records can be opened at random only if each starts a member of its own. For a file that was
// compressed as a whole, Scan returns [ErrNotSeekable]: write [Container.Inflate] to another file
// and scan that.
//
// # Writing
//
// A [Writer] writes each [Record] as one gzip member, and adds its length and digests.
package warc
