package certificate

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/evidencekit/evidencekit/conformance/laws"
)

// link is an unsealed record of the evidence chain.
type link struct {
	ID              string `json:"id"`
	VerifierID      string `json:"verifier_id"`
	VerifierVersion string `json:"verifier_version"`
	Timestamp       string `json:"timestamp"`
	EpisodeID       string `json:"episode_id,omitempty"`
	Input           struct {
		Completions []string `json:"completions"`
		GroundTruth struct{} `json:"ground_truth"`
	} `json:"input"`
	Evidence struct {
		Query  string            `json:"query"`
		Result map[string]string `json:"result"`
	} `json:"evidence"`
	Verdict string `json:"verdict"`
	Score   int    `json:"score"`
}

// writeChain derives the chain: first the digests of the certificate's files, so
// that a checkpoint's signature covers them all, and then a record for each case.
func (r *record) writeChain(ctx context.Context, path string, appendChain AppendChain) error {
	files, err := digestTree(r.dir, func(name string) bool {
		return slices.Contains([]string{ChainFile, CheckpointFile, outputDir, "manifest.json", "HASH_MANIFEST.txt"}, name)
	})
	if err != nil {
		return err
	}
	// The first record judges nothing, so it must not read as a pass.
	first := link{ID: "files", VerifierID: "evidencekit/certificate", Verdict: "UNVERIFIABLE"}
	first.Evidence.Result = files
	links := []link{first}
	for _, c := range r.report.Cases {
		l := link{ID: c.ID, VerifierID: "evidencekit/" + c.Law, EpisodeID: string(c.Suite) + "/" + string(c.Level), Verdict: "FAIL"}
		l.Evidence.Result = map[string]string{"status": string(c.Status), "message": c.Message}
		switch c.Status {
		case laws.Pass:
			l.Verdict, l.Score = "PASS", 1
		case laws.Skip:
			l.Verdict = "UNVERIFIABLE"
		}
		links = append(links, l)
	}
	records := make([][]byte, len(links))
	for i, l := range links {
		l.VerifierVersion, l.Timestamp, l.Evidence.Query = r.report.KitVersion, r.subject.Created, l.ID
		if records[i], err = json.Marshal(l); err != nil {
			return err
		}
	}
	return appendChain(ctx, path, records)
}
