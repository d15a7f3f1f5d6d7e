package jobs

import (
	"revenant/index"
)

type addJSON struct {
	Archive  string            `json:"archive"`
	Added    int64             `json:"added"`
	Private  int64             `json:"private"`
	Guessed  int64             `json:"guessed_dates"`
	Captures int64             `json:"captures"`
	Sources  []addedSourceJSON `json:"sources"`
	Problems []problemJSON     `json:"problems"`
}

type addedSourceJSON struct {
	sourceJSON
	Outcome index.Outcome `json:"outcome"`
	Added   int64         `json:"added"`
	Copied  bool          `json:"copied"`
}

func newAddJSON(a *index.Archive, report *index.AddReport) addJSON {
	result := addJSON{
		Archive: a.Dir(), Private: keptPrivate(report), Guessed: guessedDates(report), Captures: a.Status().Captures,
		Sources: []addedSourceJSON{}, Problems: []problemJSON{},
	}
	for _, source := range report.Sources {
		result.Added += source.New
		added := addedSourceJSON{newSourceJSON(&source.Source), source.Outcome, source.New, source.Copied}
		result.Sources = append(result.Sources, added)
		for _, p := range source.Problems {
			result.Problems = append(result.Problems, newProblemJSON(p))
		}
	}
	for _, p := range report.Problems {
		result.Problems = append(result.Problems, newProblemJSON(p))
	}
	return result
}
