package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/urlkey"
)

func init() {
	gob.Register(&blockJob{})
	gob.Register(&unblockJob{})
}

type blockJob struct {
	URL  string
	List bool
}

func (app *application) blockCommand() *cobra.Command {
	job := &blockJob{}
	command := &cobra.Command{
		Use:     "block URL|MESSAGE",
		GroupID: groupUpkeep,
		Short:   "Withhold a URL and everything beneath it",
		Long: `Withhold a URL and everything beneath it from replay, search, listings and reports,
at once and under every alias of its host. Blocking /taro covers /taro/diary.html but
not /taro2. A block also covers what is added later, and nothing is deleted.

In place of a URL, give a message's id, as in its address /mail/ID, or its Message-ID.`,
		Example: `  revenant block www.geocities.jp/taro
  revenant block --list`,
		Args: func(command *cobra.Command, args []string) error {
			if job.List {
				return expects(0, 0, "no URL with --list")(command, args)
			}
			return expects(1, 1, "one URL, or --list")(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			if !job.List {
				job.URL = args[0]
			}
			return app.run(command.Context(), job)
		},
	}
	command.Flags().BoolVar(&job.List, "list", false, "print the blocks")
	return command
}

func (j *blockJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	if j.List {
		return listBlocks(a, out)
	}
	return forBlockTargets(a, j.URL, func(target string) error {
		covered, err := a.Block(ctx, index.Block{URL: target})
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(out, "Blocked %s, which covers %s.\n", console.Plain(target), console.Count(covered, "capture"))
		return err
	})
}

// forBlockTargets acts on the messages that an argument names, or else on the URL that it is.
func forBlockTargets(a *index.Archive, typed string, act func(target string) error) error {
	targets, err := a.MessageIDs(typed)
	if errors.Is(err, index.ErrNoMessage) {
		return fmt.Errorf("%s: %w; a message's id is the end of its address in the reader, /mail/ID", console.Plain(typed), err)
	}
	if targets == nil && err == nil {
		url, err := blockedURL(typed)
		if err != nil {
			return err
		}
		return act(url)
	}
	for _, target := range targets {
		if err == nil {
			err = act(target)
		}
	}
	return err
}

// blockedURL reads an address as people paste it, and refuses one that would silently cover nothing.
func blockedURL(typed string) (string, error) {
	url := urlkey.Normalize(pastedURL(typed))
	if strings.HasSuffix(url, "/*") {
		url = strings.TrimSuffix(url, "*")
	}
	_, rest, _ := strings.Cut(url, "://")
	switch host, _, _ := strings.Cut(rest, "/"); {
	case strings.Contains(host, "*") || strings.HasSuffix(url, "*"):
		return "", usageError("%s has a wildcard, but a block is one address and all beneath it: name each host or folder", typed)
	case strings.ContainsAny(host, " \t"):
		return "", usageError("%q is not an address: give one such as www.example.org/~kim/", typed)
	case strings.Contains(host, ".localhost"):
		return "", usageError("%s is where this server shows the page: give the page's original address", typed)
	}
	return url, nil
}

func listBlocks(a *index.Archive, out control.Output) error {
	for _, block := range a.Blocks() {
		line := console.Plain(block.URL)
		if block.Exact {
			line += "\t(this URL only)"
		}
		if _, err := fmt.Fprintln(out, line); err != nil {
			return err
		}
	}
	return nil
}

type unblockJob struct {
	URL string
}

func (app *application) unblockCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "unblock URL|MESSAGE",
		GroupID: groupUpkeep,
		Short:   "Lift a block",
		Long:    "Lift the block on a URL or a message, so that what it covered is served and found again.",
		Example: "  revenant unblock www.geocities.jp/taro",
		Args:    expects(1, 1, "one URL"),
		RunE: func(command *cobra.Command, args []string) error {
			return app.run(command.Context(), &unblockJob{URL: args[0]})
		},
	}
}

func (j *unblockJob) Run(_ context.Context, a *index.Archive, out control.Output) error {
	if slices.ContainsFunc(a.Blocks(), func(b index.Block) bool { return b.URL == j.URL }) {
		return unblock(a, j.URL, out) // As listed, which for a pywb rule may be with a wildcard.
	}
	return forBlockTargets(a, j.URL, func(target string) error { return unblock(a, target, out) })
}

func unblock(a *index.Archive, target string, out control.Output) error {
	if err := a.Unblock(target); errors.Is(err, index.ErrNotBlocked) {
		return fmt.Errorf(`%w: "revenant block --list" shows the blocks`, err)
	} else if err != nil {
		return err
	}
	if a.Blocked(target) {
		out.Note("Note: a block on a URL above it still covers it.")
	}
	_, err := fmt.Fprintf(out, "Unblocked %s.\n", console.Plain(target))
	return err
}
