package chains

import (
	"context"
	"crypto/sha256"
	"os"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	fixture "github.com/evidencekit/evidencekit/fixtures/chains"
	"github.com/evidencekit/evidencekit/internal/reference/builtin"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
	"github.com/evidencekit/evidencekit/internal/reference/replay"
)

type (
	report = adapter.ChainReport
	// job is one that takes a path alone.
	job = func(context.Context, string) (report, error)
)

func withReplay(parts replay.Parts) *adapter.Chain {
	return builtin.Chain(replay.Replayer{Verifiers: replay.Builtin(), Parts: parts})
}

func withParts(parts chain.Parts) *adapter.Chain { return withReplay(replay.Parts{Chain: parts}) }

func reference() *adapter.Chain { return withParts(chain.Parts{}) }

// credulous checks neither hashes nor links.
func credulous() *adapter.Chain {
	return withParts(chain.Parts{
		Content: func(*chain.Record, chain.Hash) error { return nil },
		Link:    func(*chain.Record, chain.Hash) error { return nil },
	})
}

// hashing has a hashing of its own, over what payload makes of a record, and so claims no profile.
func hashing(payload func(fixture.Record) fixture.Record) *adapter.Chain {
	own := withParts(chain.Parts{Digest: func(unsealed []byte) chain.Hash {
		return sha256.Sum256([]byte(payload(fixture.Record(unsealed))))
	}})
	own.Profile = ""
	return own
}

// changed gives the reference after flaw has replaced a job of it; right still has that job.
func changed(flaw func(own, right *adapter.Chain)) *adapter.Chain {
	own := reference()
	flaw(own, reference())
	return own
}

func read(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func records(path string) fixture.Chain {
	parsed, _ := fixture.Parse([]byte(read(path)))
	return parsed
}

// onCopy runs a job on other content than the log's.
func onCopy(ctx context.Context, run job, path, content string) (report, error) {
	if err := os.WriteFile(path+".copy", []byte(content), 0o644); err != nil {
		return report{}, err
	}
	return run(ctx, path+".copy")
}

// reading verifies each line as line reads it; "" skips it.
func reading(line func(string) string) *adapter.Chain {
	return changed(func(own, right *adapter.Chain) {
		own.Verify = func(ctx context.Context, path string) (report, error) {
			var content strings.Builder
			for text := range strings.Lines(read(path)) {
				content.WriteString(line(strings.TrimSpace(text)) + "\n")
			}
			return onCopy(ctx, right.Verify, path, content.String())
		}
	})
}

// reporting alters the reports of Verify.
func reporting(alter func(path string, r *report)) *adapter.Chain {
	return changed(func(own, right *adapter.Chain) {
		own.Verify = func(ctx context.Context, path string) (report, error) {
			r, err := right.Verify(ctx, path)
			alter(path, &r)
			return r, err
		}
	})
}

// refusing also refuses each log whose text is disliked.
func refusing(disliked func(content string) bool) *adapter.Chain {
	return reporting(func(path string, r *report) {
		if disliked(read(path)) {
			r.Outcome = adapter.Mismatch
		}
	})
}
