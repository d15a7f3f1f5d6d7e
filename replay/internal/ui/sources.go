package ui

import (
	"context"
	"iter"
	"net/http"

	"revenant/index"
)

const rowsPerPage = 100

var errOwnerOnly = &refusal{http.StatusNotFound, "There is no such page", "A public archive does not show its files."}

type sourcesView struct {
	frame
	Status  index.Status
	Sources []*index.Source
	Blocks  []index.Block
	Pager   pager
}

func (u *UI) sources(w http.ResponseWriter, r *http.Request) error {
	if u.options.Public {
		return errOwnerOnly
	}
	v := &sourcesView{frame: frame{Title: "Sources"}, Status: u.archive.Status(), Blocks: u.archive.Blocks()}
	all, page := u.archive.Sources(), pageNumber(r)
	for i := (page - 1) * rowsPerPage; i < min(page*rowsPerPage, len(all)); i++ {
		v.Sources = append(v.Sources, &all[i])
	}
	v.Pager = numberedPager(page, page*rowsPerPage < len(all), func(page string) string { return v.Page("/_/sources", "page", page) })
	u.render(w, http.StatusOK, "sources", v)
	return nil
}

type problemsView struct {
	frame
	Status   index.Status
	Problems []index.Problem
	Pager    pager
}

func (u *UI) problems(w http.ResponseWriter, r *http.Request) error {
	if u.options.Public {
		return errOwnerOnly
	}
	v := &problemsView{frame: frame{Title: "Problems"}, Status: u.archive.Status()}
	page := pageNumber(r)
	var more bool
	var err error
	if v.Problems, more, err = onePage(u.allProblems(r.Context()), page); err != nil {
		return err
	}
	v.Pager = numberedPager(page, more, func(page string) string { return v.Page("/_/problems", "page", page) })
	u.render(w, http.StatusOK, "problems", v)
	return nil
}

// allProblems yields what cost something first, then documents without all their text, then notes.
func (u *UI) allProblems(ctx context.Context) iter.Seq2[index.Problem, error] {
	return func(yield func(index.Problem, error) bool) {
		for _, list := range []iter.Seq2[index.Problem, error]{u.archive.Problems(ctx, true), u.archive.TextProblems(ctx), u.archive.Problems(ctx, false)} {
			for p, err := range list {
				if !yield(p, err) {
					return
				}
			}
		}
	}
}

// onePage returns the rows of a numbered page, and whether more follow.
func onePage[Row any](all iter.Seq2[Row, error], page int) (rows []Row, more bool, err error) {
	skip := (page - 1) * rowsPerPage
	for row, err := range all {
		if err != nil || len(rows) == rowsPerPage {
			return rows, err == nil, err
		}
		if skip--; skip < 0 {
			rows = append(rows, row)
		}
	}
	return rows, false, nil
}
