// Package privacy names the reasons for which a capture is private.
package privacy

// A Reason says why a capture is private. Its values are stored, so a new one goes at the end.
type Reason uint8

// The reasons. Mail that was read as messages needs none, since all of it is private.
const (
	None Reason = iota
	DotFile
	ServerSource
	ServerSettings
	Key
	Passwords
	Database
	Log
	Mail
	Backup
	Guarded
	OutsideRoot
	ForeignRule
	Unchecked
	ProgramData
	Unreadable
	VersionControl
	LogIn
)

var descriptions = map[Reason]string{
	DotFile:        "a dot file, or in a dot folder",
	ServerSource:   "the source of a server-side program",
	ServerSettings: "settings of a server or a program",
	Key:            "a private key",
	Passwords:      "holds passwords",
	Database:       "a database or a dump of one",
	Log:            "a log",
	Mail:           "mail",
	Backup:         "a backup that holds private files",
	Guarded:        "guarded by the server's access rules",
	OutsideRoot:    "outside the site's document root",
	ForeignRule:    "withheld by another tool's access rules",
	Unchecked:      "no longer among the site's files, so it could not be checked",
	ProgramData:    "data of a server-side program",
	Unreadable:     "a bundle or compressed file that could not be checked in full",
	VersionControl: "data of a version-control system",
	LogIn:          "the answer to a request with a password or a token",
}

// String returns the reason in words for the archive's owner. It is empty for None.
func (r Reason) String() string {
	return descriptions[r]
}
