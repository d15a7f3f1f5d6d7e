package archivedir

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"revenant/index/internal/captures"
	"revenant/index/internal/rules"
	"revenant/index/internal/sources"
	"revenant/index/internal/text/doctable"
	"revenant/index/internal/text/shards"
	"revenant/index/urlkey"
	"revenant/internal/codec"
	"revenant/internal/damage"
	"revenant/internal/mail/mailformat"
	"revenant/internal/privacy"
	"revenant/internal/rows"
	"revenant/internal/source/folder"
	"revenant/internal/source/storage"
)

// An archive of format 1 is upgraded in two steps, either of which can be interrupted and done again.
// Neither reads a source.
//
//  1. moveRulesOut copies the rules and the list of sources into their files, and then changes the
//     marker. Until it has, the index is only read, and the first release can still open the archive.
//  2. upgradeIndexes gives the text segments their checksums, marks the sources whose captures may be
//     private, and notes that the backlinks and the words of pictures are still to be derived. That is the
//     index's first counted commit, so it is due while there is none.

func (d *Dir) hasCaptures() bool {
	return sources.Exists(d.join(capturesFolder))
}

func (d *Dir) checkFormat1Log() error {
	// The first release removed this file whenever a command ended by itself.
	crashed := sources.Exists(d.join("owner.json"))
	return captures.CheckFormat1Log(d.join(capturesFolder), crashed)
}

func (d *Dir) moveRulesOut() error {
	found := rules.Rules{Settings: map[string]string{}}
	if rules.ExistIn(d.path) {
		// An earlier attempt was interrupted, or the marker is damaged.
		if err := d.loadRules(); err != nil {
			return err
		}
		found = d.rules.Clone()
	}
	var listed []captures.Source
	isUpgraded := false
	read := func(store *captures.Store) error {
		isUpgraded = store.Commits() > 0
		listed = visibleSources(store)
		return readFormat1Rules(store, &found)
	}
	if d.hasCaptures() {
		if err := captures.ReadFormat1(d.join(capturesFolder), read); err != nil {
			return err
		}
	}
	if isUpgraded {
		return nil // Only the marker says otherwise, and it is written again.
	}
	if err := d.list.Save(listed, 0); err != nil {
		return err
	}
	if err := d.rulesFile.Save(found); err != nil {
		return err
	}
	return d.writeMarker()
}

func readFormat1Rules(store *captures.Store, into *rules.Rules) error {
	for entry, err := range store.Entries(captures.Format1Blocks, "") {
		if err != nil {
			return err
		}
		value := codec.Decode(entry.Value)
		into.AddBlock(rules.Block{URL: string(entry.Key), Exact: value.Bool(), KeyPrefix: value.Text()})
	}
	for entry, err := range store.Entries(captures.Format1Settings, "") {
		if err != nil {
			return err
		}
		into.Settings[string(entry.Key)] = string(entry.Value)
	}
	return nil
}

// rescueRules is moveRulesOut for an index that may be damaged. It fails unless the blocks can be read.
func (d *Dir) rescueRules() error {
	if !d.hasCaptures() {
		return d.moveRulesOut()
	}
	dir := d.join(capturesFolder)
	err := captures.RestoreMarkers(dir)
	if err == nil && !rules.ExistIn(d.path) {
		err = d.checkFormat1Log()
	}
	if err == nil {
		err = d.moveRulesOut()
	}
	if found, isDamage := errors.AsType[*damage.Error](err); isDamage {
		return blocksLost(found)
	}
	return err
}

// blocksLost describes damage that no repair can mend. It is no damage.Error, which would advise one.
func blocksLost(found *damage.Error) error {
	return fmt.Errorf("%s is damaged, and an archive of format 1 has its blocks only there, so nothing is served: "+
		"restore it from a backup, or add the sources to a new archive and block again", found.Path)
}

// loadFormat1 is moveRulesOut for an ordinary opening. If it meets damage, it says whether a repair can help.
func (d *Dir) loadFormat1() error {
	err := d.checkFormat1Log()
	if err == nil || !d.hasCaptures() {
		err = d.moveRulesOut()
	}
	found, isDamage := errors.AsType[*damage.Error](err)
	if !isDamage {
		return err
	}
	if rules.ExistIn(d.path) || captures.LacksMarkers(d.join(capturesFolder)) {
		return found
	}
	return blocksLost(found)
}

func (d *Dir) upgradeIndexes() error {
	if d.list.IsNew() && len(d.Store.Sources()) == 0 {
		return nil
	}
	if err := shards.Upgrade(d.TextDir()); err != nil {
		return err
	}
	batch := d.Store.NewBatch()
	for _, table := range []captures.Table{captures.Format1Blocks, captures.Format1Settings} {
		for entry, err := range d.Store.Entries(table, "") {
			if err != nil {
				return err
			}
			batch.Delete(table, string(entry.Key))
		}
	}
	doctable.Batch{Batch: batch}.OweBacklinks()
	if err := (doctable.Table{Store: d.Store}).OwePictures(doctable.Batch{Batch: batch}, d.Store.Sources()); err != nil {
		return err
	}
	if err := d.markLogIns(batch); err != nil {
		return err
	}
	suspects, err := findSuspects(d.Store)
	if err != nil {
		return err
	}
	for _, p := range suspects.outdated {
		batch.RemoveProblem(p)
	}
	for _, p := range suspects.correctedProblems() {
		batch.PutProblem(p)
	}
	for _, source := range d.Store.Sources() {
		if err := suspects.mark(&source); err != nil {
			return err
		}
		if d.Store.Counts(source.ID).Private > 0 {
			d.Tighten()
		}
		batch.PutSource(source)
		if err := errors.Join(markHolder(d.Store, batch, &source), indexLog(d.Store, batch, source.ID)); err != nil {
			return err
		}
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	return d.Checkpoint()
}

// indexLog stores again what a source's log gives as lost, since format 1 did not list that by URL key.
func indexLog(store *captures.Store, batch *captures.Batch, source uint32) error {
	for url, err := range store.Missing(source) {
		if err != nil {
			return err
		}
		batch.PutMissing(source, url)
	}
	return nil
}

// markHolder flags a WARC or a mailbox in the rows of the sites that have it as a file. Screening
// would do that too, but a block must withhold the file even while its source is offline.
func markHolder(store *captures.Store, batch *captures.Batch, source *captures.Source) error {
	if source.Kind == captures.Site || storage.IsRemote(source.Path) {
		return nil
	}
	for dir := range sources.FoldersAbove(source.Path) {
		for _, site := range store.SourcesAt(dir) {
			name := strings.TrimPrefix(filepath.ToSlash(source.Path[len(dir):]), "/")
			row, found, err := store.At(rows.Location{Source: site.ID, Offset: rows.FileOffset(name)})
			if err != nil {
				return err
			}
			if found {
				batch.MarkHolder(&row, rows.HoldsRecords)
			}
		}
	}
	return nil
}

// markLogIns stores the answers to log-ins as private, so that the public's counts leave them out.
func (d *Dir) markLogIns(batch *captures.Batch) error {
	for row, err := range d.Store.Rows(captures.Range{}) {
		if err != nil {
			return err
		}
		if !row.Flags.Has(rows.Private) && row.AnswersLogIn() {
			d.Tighten()
			batch.Remove(&row)
			row.KeepPrivate(privacy.LogIn)
			batch.PutFrom(d.Store, &row)
		}
	}
	return nil
}

// suspects tells which sources may have captures that format 1 stored as public and that are private now.
type suspects struct {
	store      *captures.Store
	legacyMail map[uint32]bool
	pywbTrees  []string           // folders whose access rules were not put in force
	outdated   []captures.Problem // those that said so
}

// unenforced is in each note with which format 1 told of access rules that it left out of force.
var unenforced = []string{"cannot be honoured: its captures are served", "not in force", "covers every URL"}

func isUnenforced(p captures.Problem) bool {
	return slices.ContainsFunc(unenforced, func(words string) bool { return strings.Contains(p.Message, words) })
}

func findSuspects(store *captures.Store) (*suspects, error) {
	found := &suspects{store: store, legacyMail: map[uint32]bool{}}
	for row, err := range store.Rows(captures.OneKey(urlkey.Key(mailformat.LegacyURI))) {
		if err != nil {
			return nil, err
		}
		found.legacyMail[row.Place.Source] = true
	}
	for p, err := range store.Problems(captures.NoSource, "") {
		if err != nil {
			return nil, err
		}
		if !isUnenforced(p) {
			continue
		}
		// The note is on config.yaml, at the top of its tree, or on a file in a collection's acl folder.
		tree := filepath.Dir(p.Name)
		if filepath.Ext(p.Name) == ".aclj" {
			tree = filepath.Dir(tree)
		}
		found.pywbTrees = append(found.pywbTrees, tree)
		found.outdated = append(found.outdated, p)
	}
	return found, nil
}

// correctedProblems returns one problem for each file that an outdated one names. Those said that the
// captures are served, which is no longer true.
func (d *suspects) correctedProblems() (corrected []captures.Problem) {
	for _, p := range d.outdated {
		p.Message = "has access rules that cannot be honoured, so the captures that they may cover are private until you share them"
		corrected = append(corrected, p)
	}
	return slices.CompactFunc(corrected, func(a, b captures.Problem) bool { return a.Name == b.Name && a.Offset == b.Offset })
}

// mark sets the flags of a source that must be screened.
func (d *suspects) mark(source *captures.Source) (err error) {
	isSuspect := d.legacyMail[source.ID] ||
		slices.ContainsFunc(d.pywbTrees, func(tree string) bool { return sources.Within(source.Path, tree) })
	if !isSuspect && source.Kind == captures.Bundle {
		isSuspect, err = d.holdsSiteOrRules(source.ID)
	}
	if isSuspect || source.Kind == captures.Site {
		source.Unscreened = true
		source.Upgraded = true
		source.Withheld = isSuspect || !folder.IsMirrorLayout(source.Layout)
	}
	return err
}

func (d *suspects) holdsSiteOrRules(bundle uint32) (bool, error) {
	for p, err := range d.store.Problems(bundle, "") {
		if err != nil || isUnenforced(p) {
			return true, err
		}
	}
	for row, err := range d.store.InSource(bundle) {
		if err != nil || row.Flags.Has(rows.Recovered) {
			return true, err
		}
	}
	return false, nil
}
