package screen

import (
	"archive/zip"
	"cmp"
	"io"
	"path"
	"strings"

	"revenant/internal/privacy"
	"revenant/internal/source/bundle"
)

// rootFolders are document roots. A bundle that has files both inside and outside one is a hosting backup.
var rootFolders = setOf("public_html httpdocs httpsdocs htdocs wwwroot")

// A memberList combines the verdicts on the members of one bundle.
type memberList struct {
	unpacker *unpacker
	dir      string // dir is the folder in which the bundle lies.
	layer    int

	verdict     Verdict
	insideRoot  bool // Some member lies in a document root.
	outsideRoot bool // Some member lies in none.
}

// add judges a member by its name and its content.
func (l *memberList) add(name string, content io.Reader) {
	l.unpacker.membersLeft--
	if l.unpacker.membersLeft < 0 {
		l.merge(unreadable)
		return
	}
	name = path.Clean("/" + bundle.ToSlashes(name))[1:]
	if isFinderFile(path.Base(name)) {
		return
	}
	if l.isPrivateByPlace(name) {
		l.merge(Verdict{Private: privacy.Backup})
	}
	l.merge(l.unpacker.judgeContent(path.Join(l.dir, name), l.unpacker.limit(content), l.layer))
}

func (l *memberList) addZipped(member *zip.File) {
	const encryptedFlag = 1
	if strings.HasSuffix(bundle.ToSlashes(member.Name), "/") && member.UncompressedSize64 == 0 {
		return
	}
	content, err := member.Open()
	if err != nil {
		l.merge(unreadable)
		return
	}
	defer content.Close()
	if member.Flags&encryptedFlag != 0 {
		l.merge(unreadable)
		return
	}
	l.add(member.Name, content)
}

// isFinderFile reports whether a name is that of a file that macOS adds to the bundles that it makes.
func isFinderFile(name string) bool {
	return strings.HasPrefix(name, "._") || strings.EqualFold(name, ".DS_Store")
}

// isPrivateByPlace judges a member by its path. Access rules need not be read, because an .htaccess
// is a dot file and so makes its bundle private by itself.
func (l *memberList) isPrivateByPlace(name string) bool {
	file := parseName(name)
	if file.liesIn(rootFolders) {
		l.insideRoot = true
	} else {
		l.outsideRoot = true
	}
	if l.insideRoot && l.outsideRoot {
		return true
	}
	dir, base := path.Split(name)
	for folder := range strings.SplitSeq(dir, "/") {
		if FolderName(folder) != privacy.None {
			return true
		}
	}
	return nameReason(base) != privacy.None
}

// merge takes in the verdict on one member.
func (l *memberList) merge(member Verdict) {
	reason := member.Private
	if reason != privacy.None && reason != privacy.Unreadable {
		reason = privacy.Backup
	}
	l.verdict.Private = cmp.Or(l.verdict.Private, reason)
	l.verdict.Records = l.verdict.Records || member.Records
}

// isDecided reports whether no further member can change the verdict.
func (l *memberList) isDecided() bool {
	return l.verdict.Private != privacy.None && l.verdict.Records
}
