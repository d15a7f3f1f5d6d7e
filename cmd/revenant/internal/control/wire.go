package control

import (
	"encoding/json"
	"os"
	"path/filepath"

	"revenant/index"
)

// The exchange on one connection, after the guest has sent the token and the owner its answer:
// a request from the guest, then events from the owner until one that is final. The guest
// interrupts its job by closing its side.

// contactFile is in the archive folder while the archive has an owner. Only its user can read it.
const contactFile = "owner.json"

type contact struct {
	Port int `json:"port"`
	// Token proves the guest to the owner. Answer proves the owner, since the port in a stale
	// file may be anyone's by now.
	Token  string `json:"token"`
	Answer string `json:"answer"`
}

func readContact(dir string) (c contact, err error) {
	content, err := os.ReadFile(filepath.Join(dir, contactFile))
	if err != nil {
		return c, err
	}
	return c, json.Unmarshal(content, &c)
}

type request struct {
	Job Job
}

type eventKind uint8

const (
	resultEvent eventKind = iota + 1
	noteEvent
	progressEvent
	listeningEvent
	finishedEvent   // final
	handedBackEvent // final: the owner is leaving, and the job must be run again
)

type event struct {
	Kind     eventKind
	Data     []byte
	Progress index.Progress
	Status   int // of a finished job; its error message is the data
}
