// Package mailformat reads mail as it is really found: EML and mbox files, the MIME structure of a
// message, and its header fields. It also knows how mailbagit lays out a message as WARC records.
//
// Sniff recognizes a file, Open or Split finds the messages in it, and Parse takes one apart.
// A part is only a range of its file, so no large attachment is ever held in memory. Bad syntax is
// never an error: the parser keeps what it can, and adds a warning to the message.
package mailformat
