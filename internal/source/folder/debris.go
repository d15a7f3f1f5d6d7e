package folder

import (
	"regexp"
	"strings"
)

var (
	debrisFiles = setOf(`.ds_store thumbs.db desktop.ini .listing .htaccess .htpasswd .env ws_ftp.log wget-log
		hts-log.txt hts-in_progress.lock logfile.o lister.o testheaders.out .cdx.json .downloaded.txt`)
	debrisFolders = setOf(`__macosx .git .svn .hg hts-cache .trashes .trash .spotlight-v100 .fseventsd .temporaryitems
		$recycle.bin lost+found _vti_cnf @eadir`)

	// listingCopy is a server's listing of a folder, sorted another way.
	listingCopy = regexp.MustCompile(`^index\.html[?@](?:[NMSD]=[AD]|C=[NMSD][;&]O=[AD])(?:\.html)?$`)
)

// isDebris reports whether a file is one that a tool or a system left behind, and that no server would have
// sent.
func isDebris(name string) bool {
	return debrisFiles[strings.ToLower(name)] || strings.HasPrefix(name, "._") || strings.HasPrefix(name, "wget-log.") ||
		isWarrickLog(name) || isSaveFile(name)
}

func isDebrisFolder(name string) bool {
	return debrisFolders[strings.ToLower(name)] || name == "System Volume Information" || strings.HasPrefix(name, ".Trash-")
}

func isListingCopy(name string) bool {
	return len(name) > len(indexName) && strings.HasPrefix(name, indexName) && listingCopy.MatchString(name)
}
