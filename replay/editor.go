package replay

import "revenant/replay/internal/ui"

type (
	// An Editor adds, corrects, removes and exports sites for the UI. It makes one change at a time, must be
	// safe for concurrent use, and has these methods:
	//
	//	Start(Change) (done <-chan struct{}, err error) // returns at once; fails if another change is running
	//	Stop()
	//	Status() ChangeStatus // of the running change, or else of the last one
	//	WriteZip(context.Context, Download, io.Writer) error
	Editor = ui.Editor
	// A Change names a path to add or remove, or a site's folder to correct.
	Change = ui.Change
	// A ChangeStatus is a Change with its progress or outcome.
	ChangeStatus = ui.ChangeStatus
	// A Download asks for a site as a zip.
	Download = ui.Download
)

// ErrNothingToDownload is what an Editor's WriteZip returns for a site without any public file.
var ErrNothingToDownload = ui.ErrNothingToDownload
