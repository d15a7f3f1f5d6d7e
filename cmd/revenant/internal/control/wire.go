package control

import (
	"encoding/json"
	"os"
	"path/filepath"

	"revenant/index"
)

// The exchange on one connection, after the client has sent the token and the owner its answer:
// a request from the client, then events from the owner until one that is final. The client
// interrupts its job by closing its side.

// contactFile is in the archive folder while the archive has an owner. Only its user can read it.
const contactFile = "owner.json"

// A contact is the content of the contact file: all that a client needs to reach the owner.
type contact struct {
	Port int `json:"port"`
	// Token proves the client to the owner. Answer proves the owner, since the port in a stale
	// file may be anyone's by now.
	Token  string `json:"token"`
	Answer string `json:"answer"`
	// Version is the owner's. It is empty if that program does not tell its version.
	Version string `json:"version"`
}

func readContact(dir string) (c contact, err error) {
	content, err := os.ReadFile(filepath.Join(dir, contactFile))
	if err != nil {
		return c, err
	}
	return c, json.Unmarshal(content, &c)
}

type request struct {
	// Version is the client's. It comes first, so that it is read even if the job cannot be.
	Version string
	Job     Job
}

type eventKind uint8

const (
	resultEvent eventKind = iota + 1
	notifyEvent
	progressEvent
	listeningEvent
	finishedEvent   // final
	handedBackEvent // final: the owner is leaving, and the job must be run again
	repairEvent     // final: the same, and the archive is to be repaired first
)

// An event is one message from the owner to a client.
type event struct {
	Kind     eventKind
	Data     []byte
	Progress index.Progress
	Status   int // Status is the exit status of a finished job, whose error message is in Data.
}
