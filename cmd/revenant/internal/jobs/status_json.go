package jobs

import (
	"context"
	"io"
	"iter"

	"revenant/index"
)

type statusJSON struct {
	Captures       int64             `json:"captures"`
	Sources        int               `json:"sources"`
	TextPending    int64             `json:"text_pending"`
	Indexing       bool              `json:"indexing"`
	Listed         int               `json:"sources_without_text,omitempty"`
	Archive        string            `json:"archive"`
	TextUnreadable int64             `json:"text_unreadable"`
	TextCut        int64             `json:"text_cut"`
	Damage         int64             `json:"damage"`
	Notes          int64             `json:"notes"`
	Collections    map[string]int64  `json:"collections"`
	SourceList     []sourceJSON      `json:"source_list"`
	Problems       []problemJSON     `json:"problems"`
	Private        int64             `json:"private"`
	PrivateFiles   []privateFileJSON `json:"private_files"`
	Unchecked      int               `json:"unchecked"`
	Failure        string            `json:"failure,omitempty"`
	textEngineJSON
}

type privateFileJSON struct {
	URL    string `json:"url"`
	Path   string `json:"path"`
	Reason string `json:"reason"`
	Shared bool   `json:"shared"`
}

func (j *Status) printJSON(ctx context.Context, a *index.Archive, s *index.Status, w io.Writer) error {
	result := statusJSON{
		Captures: s.Captures, Sources: s.Sources, TextPending: s.TextPending, Indexing: s.Indexing, Archive: a.Dir(),
		TextUnreadable: s.TextUnreadable, TextCut: s.TextCut, Damage: s.Damage, Notes: s.Notes,
		Collections: map[string]int64{}, SourceList: []sourceJSON{}, Problems: []problemJSON{},
		Private: s.PrivateFiles, PrivateFiles: []privateFileJSON{}, Unchecked: s.Unscreened, Failure: s.Failure, Listed: s.ListedSources,
		textEngineJSON: lookAtTextEngine(ctx, a),
	}
	for _, c := range s.Collections {
		result.Collections[c.Name] = c.Captures
	}
	for _, source := range j.sourcesWithSites(ctx, a) {
		if j.All || len(result.SourceList) < jsonListLength {
			result.SourceList = append(result.SourceList, newSourceJSON(&source))
		}
	}
	damage := a.Owner().Problems(ctx, true)
	notes := a.Owner().Problems(ctx, false)
	for _, problems := range []iter.Seq2[index.Problem, error]{damage, a.Owner().TextProblems(ctx), notes} {
		for p, err := range problems {
			if err != nil {
				return err
			}
			if !j.All && len(result.Problems) == jsonListLength {
				break
			}
			result.Problems = append(result.Problems, newProblemJSON(p))
		}
	}
	for file, err := range a.Owner().PrivateFiles(ctx) {
		if err != nil {
			return err
		}
		if !j.All && len(result.PrivateFiles) == jsonListLength {
			break
		}
		result.PrivateFiles = append(result.PrivateFiles, privateFileJSON{file.Capture.URL, file.Path, file.Reason, file.Shared})
	}
	return writeJSON(w, result)
}
