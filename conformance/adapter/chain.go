package adapter

import "context"

// ChainProfile names our own hashing, checkpoints and additions to the evidence
// API. An implementation that claims it is held to those too.
const ChainProfile = "evidencekit.chain.v1"

// Chain is what suite chain certifies. Leave out the jobs that it lacks, but it
// must have Append or claim the profile, or nobody could seal a chain for it.
// The jobs may be called concurrently.
//
// A log is a JSON Lines file whose records hold parent_hash and content_hash as
// strings. How those are computed is the implementation's own affair.
type Chain struct {
	// Profile is ChainProfile or empty.
	Profile string

	// Append seals records, given as JSON Lines, onto a log that may not exist yet. Closed acknowledges them.
	Append func(ctx context.Context, log string, records []byte) (ChainReport, error)
	// Verify judges the chain at path.
	Verify func(ctx context.Context, path string) (ChainReport, error)

	// Checkpoint signs the whole log with the private key in the file key. If there
	// is no such file it makes one, and writes the public key to key + ".pub".
	Checkpoint func(ctx context.Context, log, key string) (ChainReport, error)
	// VerifyCheckpoint judges the chain against the checkpoint and the public key in these files.
	VerifyCheckpoint func(ctx context.Context, path, checkpoint, publicKey string) (ChainReport, error)

	// Audit replays every record. It needs the format's three built-in verifiers.
	Audit func(ctx context.Context, path string) (ChainReport, error)
	// Regression replays one verifier's records under its present version.
	Regression func(ctx context.Context, path, verifierID string) (ChainReport, error)

	// Curate writes the episodes that are kept, as JSON Lines.
	Curate func(ctx context.Context, path string) (ChainReport, error)
	// CurateEpisode does so for one episode.
	CurateEpisode func(ctx context.Context, path, episodeID string) (ChainReport, error)
}

// ChainReport is the answer of any job of a Chain. For valid or not, Closed and Mismatch are enough.
type ChainReport struct {
	Outcome Outcome
	// Output is the checkpoint or the curated episodes.
	Output []byte

	// Detailed says that the next three are filled in, where the job has them.
	Detailed bool
	// Anchored says that the chain held against a checkpoint.
	Anchored bool
	// Broken is the id of the first broken record.
	Broken string
	// Changed lists the records that a replay judged otherwise.
	Changed []Change

	// Stderr is shown beside a failure and never judged.
	Stderr string
}

// Change is a record's judgement before and after a replay.
type Change struct {
	ID       string    `json:"id"`
	Original Judgement `json:"original"`
	Replayed Judgement `json:"replayed"`
}

// Judgement is a verdict and its score.
type Judgement struct {
	Verdict string  `json:"verdict"`
	Score   float64 `json:"score"`
}
