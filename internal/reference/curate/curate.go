// Package curate picks the episodes of a chain that are fit to train on.
package curate

import (
	"bufio"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

// Row is one episode as TRL reads it.
type Row struct {
	// EpisodeID is the record's hash, for a record without an episode.
	EpisodeID string `json:"episode_id"`
	// Prompt is the first that the episode's inputs hold.
	Prompt jsontext.Value `json:"prompt,omitzero"`
	// Completion is the episode's distinct completions, a line feed between each two.
	Completion     string       `json:"completion"`
	Score          float64      `json:"score"`
	Passed         bool         `json:"passed"`
	EvidenceHashes []chain.Hash `json:"evidence_hashes"`
}

// Result is a curation. It has no rows unless the chain closed.
type Result struct {
	Chain chain.Report
	Rows  []Row
	// Dropped counts the episodes with a verdict other than PASS.
	Dropped int
	// Empty lists the episodes that were asked for and have no records.
	Empty []string
}

// Options tune Curate.
type Options struct {
	// Episodes, if any, are the only ones to consider.
	Episodes []string
	Parts    chain.Parts
}

type episode struct {
	row         Row
	completions []string
	failed      bool
}

// Curate keeps the episodes that have records, all of them PASS, in the order in which they began.
func Curate(ctx context.Context, path string, options Options) Result {
	var episodes []*episode
	named, wanted := map[string]*episode{}, map[string]bool{}
	for _, id := range options.Episodes {
		wanted[id] = true
	}
	result := Result{Chain: chain.Verify(ctx, path, chain.Options{Parts: options.Parts, Visit: func(r *chain.Record) error {
		if len(wanted) > 0 && (r.EpisodeID == "" || !wanted[r.EpisodeID]) {
			return nil
		}
		e := named[r.EpisodeID]
		if e == nil {
			e = &episode{row: Row{EpisodeID: r.EpisodeID, Passed: true}}
			episodes = append(episodes, e)
			if r.EpisodeID == "" {
				e.row.EpisodeID = r.Hash.String()
			} else {
				named[r.EpisodeID] = e
			}
		}
		return e.add(r)
	}})}
	if !result.Chain.OK {
		return result
	}
	for _, e := range episodes {
		if e.failed {
			result.Dropped++
			continue
		}
		e.row.Score /= float64(len(e.row.EvidenceHashes))
		e.row.Completion = strings.Join(distinct(e.completions), "\n")
		result.Rows = append(result.Rows, e.row)
	}
	result.Empty = slices.DeleteFunc(distinct(slices.Clone(options.Episodes)), func(id string) bool { return named[id] != nil })
	return result
}

func (e *episode) add(r *chain.Record) error {
	if e.failed || r.Verdict != chain.Pass {
		*e = episode{failed: true}
		return nil
	}
	if e.row.Prompt == nil {
		e.row.Prompt = r.Prompt.Clone()
	}
	e.row.Score += r.Score
	e.row.EvidenceHashes = append(e.row.EvidenceHashes, r.Hash)
	var completions []string
	err := json.Unmarshal(r.Completions, &completions)
	e.completions = append(e.completions, completions...)
	return err
}

// distinct drops the repeats, as when several verifiers judged one completion.
func distinct(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		repeat := seen[text]
		seen[text] = true
		return repeat
	})
}

// Write prints the rows as JSON Lines.
func (r Result) Write(to io.Writer) error {
	out := bufio.NewWriter(to)
	encoder := jsontext.NewEncoder(out)
	for _, row := range r.Rows {
		if err := json.MarshalEncode(encoder, row); err != nil {
			return err
		}
	}
	return out.Flush()
}
