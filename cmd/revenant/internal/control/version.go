package control

import "fmt"

// Version names this program. Jobs pass only between programs of the same Version, since gob drops
// without a word the fields that the other side does not know. Set it before the first Run.
var Version string

// otherVersionError says that the two programs differ. It is worded for the client's user, who reads
// it whichever side refuses.
func otherVersionError(dir, ownerVersion, clientVersion string) error {
	return fmt.Errorf("%s is open in %s, and this command is %s: stop the other one first, or use the same program for both",
		dir, describeVersion(ownerVersion), describeVersion(clientVersion))
}

func describeVersion(version string) string {
	if version == "" {
		return "an earlier Revenant that does not tell its version"
	}
	return "Revenant " + version
}
