package builtin

import (
	"bytes"
	"context"
	"os"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
	"github.com/evidencekit/evidencekit/internal/reference/curate"
	"github.com/evidencekit/evidencekit/internal/reference/replay"
)

func (Host) chain() (*adapter.Chain, func(), error) {
	return Chain(replay.Replayer{Verifiers: replay.Builtin()}), func() {}, nil
}

// Chain presents every job of the reference, made of the replayer's verifiers and parts.
func Chain(replayer replay.Replayer) *adapter.Chain {
	parts := replayer.Parts.Chain
	return &adapter.Chain{
		Profile: adapter.ChainProfile,
		Append: func(ctx context.Context, log string, records []byte) (adapter.ChainReport, error) {
			return chainAnswer(nil, appendLines(ctx, chain.Log{Path: log, Parts: parts}, records)), nil
		},
		Verify: func(ctx context.Context, path string) (adapter.ChainReport, error) {
			return chainReport(chain.Verify(ctx, path, chain.Options{Parts: parts})), nil
		},
		Checkpoint: func(ctx context.Context, log, key string) (adapter.ChainReport, error) {
			return chainAnswer(signLog(ctx, parts, log, key)), nil
		},
		VerifyCheckpoint: func(ctx context.Context, path, checkpoint, key string) (adapter.ChainReport, error) {
			return chainReport(chain.VerifyAgainst(ctx, path, checkpoint, key, chain.Options{Parts: parts})), nil
		},
		Audit: func(ctx context.Context, path string) (adapter.ChainReport, error) {
			return replayReport(replayer.Audit(ctx, path)), nil
		},
		Regression: func(ctx context.Context, path, verifier string) (adapter.ChainReport, error) {
			return replayReport(replayer.Regression(ctx, path, verifier)), nil
		},
		Curate: func(ctx context.Context, path string) (adapter.ChainReport, error) {
			return curation(curate.Curate(ctx, path, curate.Options{Parts: parts}))
		},
		CurateEpisode: func(ctx context.Context, path, episode string) (adapter.ChainReport, error) {
			return curation(curate.Curate(ctx, path, curate.Options{Parts: parts, Episodes: []string{episode}}))
		},
	}
}

func appendLines(ctx context.Context, log chain.Log, records []byte) error {
	var drafts []chain.Draft
	for draft, err := range chain.Drafts(bytes.NewReader(records), "records") {
		if err != nil {
			return err
		}
		drafts = append(drafts, draft)
	}
	_, err := log.Append(ctx, drafts...)
	return err
}

func signLog(ctx context.Context, parts chain.Parts, log, key string) ([]byte, error) {
	if _, err := os.Stat(key); err != nil {
		if err := chain.GenerateKey(key, ""); err != nil {
			return nil, err
		}
	}
	signer, err := chain.ReadSigner(key)
	if err != nil {
		return nil, err
	}
	signed, _, err := parts.Sign(ctx, log, signer)
	return signed, err
}

// chainAnswer makes a refusal of the reference's error, as its commands do.
func chainAnswer(output []byte, refusal error) adapter.ChainReport {
	if refusal != nil {
		return adapter.ChainReport{Outcome: adapter.Unavailable, Stderr: refusal.Error()}
	}
	return adapter.ChainReport{Outcome: adapter.Closed, Output: output}
}

func chainReport(from chain.Report) adapter.ChainReport {
	report := adapter.ChainReport{Outcome: adapter.Outcome(from.Outcome), Detailed: true, Anchored: from.Anchored, Stderr: from.Detail}
	if from.Broken != nil {
		report.Broken = from.Broken.ID
	}
	return report
}

func replayReport(from replay.Report) adapter.ChainReport {
	judgement := func(j replay.Judgement) adapter.Judgement {
		return adapter.Judgement{Verdict: string(j.Verdict), Score: j.Score}
	}
	report := adapter.ChainReport{Outcome: adapter.Outcome(from.Outcome), Detailed: true, Stderr: from.Detail}
	for _, result := range from.Changed {
		report.Changed = append(report.Changed, adapter.Change{ID: result.ID, Original: judgement(result.Original), Replayed: judgement(*result.Replayed)})
	}
	return report
}

func curation(result curate.Result) (adapter.ChainReport, error) {
	var rows bytes.Buffer
	err := result.Write(&rows)
	return chainAnswer(rows.Bytes(), result.Chain.Err()), err
}
