package chains

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	fixture "github.com/evidencekit/evidencekit/fixtures/chains"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

func hashingMutants() []Mutant {
	omitting := func(law, pointer string) Mutant {
		return Mutant{Name: "leaves " + pointer + " out of the hash", Law: law, Chain: hashing(func(r fixture.Record) fixture.Record { return r.Without(pointer) })}
	}
	return []Mutant{
		omitting("chain.field-change", "/timestamp"),
		omitting("chain.field-change", "/verifier_version"),
		omitting("chain.field-change", "/episode_id"),
		omitting("chain.field-change", "/evidence/query"),
		omitting("chain.relinked", "/parent_hash"),
		{Name: "believes the declared hash", Law: "chain.field-change", Chain: withParts(chain.Parts{
			Content: func(*chain.Record, chain.Hash) error { return nil },
		})},
		{Name: "compares the first half of the hash", Law: "chain.field-change", Chain: withParts(chain.Parts{
			Content: func(r *chain.Record, digest chain.Hash) error { return check(slices.Equal(r.Hash[:16], digest[:16])) },
		})},
		{Name: "does not hash the first record", Law: "chain.field-change", Chain: withParts(chain.Parts{
			Content: func(r *chain.Record, digest chain.Hash) error {
				return check(r.Parent == chain.Hash{} || r.Hash == digest)
			},
		})},
		{Name: "hashes only the fields that it knows", Law: "chain.unknown-fields", Chain: hashing(func(r fixture.Record) (known fixture.Record) {
			for name := range strings.FieldsSeq("id verifier_id verifier_version timestamp input evidence verdict score episode_id parent_hash") {
				known += fixture.Record(r.Get("/"+name)) + "\n"
			}
			return known
		})},
		{Name: "hashes the score to six places", Law: "chain.lookalikes", Chain: hashing(func(r fixture.Record) fixture.Record {
			score, _ := strconv.ParseFloat(string(r.Get("/score")), 64)
			return r.With("/score", fmt.Sprintf("%f", score))
		})},
		{Name: "hashes the completions joined", Law: "chain.lookalikes", Chain: hashing(func(r fixture.Record) fixture.Record {
			return r.With("/input/completions", strings.ReplaceAll(string(r.Get("/input/completions")), `","`, ""))
		})},
		{Name: "takes a sorted dump for RFC 8785", Law: "chain.profile-hashing", Chain: withParts(chain.Parts{
			Digest: func(unsealed []byte) chain.Hash { return sha256.Sum256([]byte(redump(string(unsealed)))) },
		})},
	}
}

func check(ok bool) error {
	if !ok {
		return errors.New("broken")
	}
	return nil
}

// redump reads and writes JSON as most libraries do: the last of two keys wins, and what is not Unicode becomes U+FFFD.
func redump(text string) string {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	dumped, _ := json.Marshal(value)
	return string(dumped)
}

func linkMutants() []Mutant {
	linking := func(ok func(parent, previous chain.Hash) bool) *adapter.Chain {
		return withParts(chain.Parts{Link: func(r *chain.Record, previous chain.Hash) error { return check(ok(r.Parent, previous)) }})
	}
	var none chain.Hash
	return []Mutant{
		{Name: "checks no link", Law: "chain.order", Chain: linking(func(_, _ chain.Hash) bool { return true })},
		{Name: "drops repeated records", Law: "chain.order", Chain: changed(func(own, right *adapter.Chain) {
			own.Verify = func(ctx context.Context, path string) (report, error) {
				return onCopy(ctx, right.Verify, path, slices.Compact(records(path)).Lines())
			}
		})},
		{Name: "lets a null parent start over", Law: "chain.one-first-record", Chain: linking(func(parent, previous chain.Hash) bool {
			return parent == none || parent == previous
		})},
		{Name: "starts checking at the second record", Law: "chain.one-first-record", Chain: linking(func(parent, previous chain.Hash) bool {
			return previous == none || parent == previous
		})},
	}
}

func readerMutants() []Mutant {
	return []Mutant{
		{Name: "refuses everything", Law: "chain.one-record", Chain: refusing(func(string) bool { return true })},
		{Name: "takes a FAIL verdict for a broken chain", Law: "chain.honest", Chain: refusing(func(log string) bool { return strings.Contains(log, `"FAIL"`) })},
		{Name: "splits lines at U+2028", Law: "chain.honest", Chain: reading(func(line string) string { return strings.ReplaceAll(line, "\u2028", "\n") })},
		{Name: "reads lines of up to 64 KiB", Law: "chain.honest", Chain: reading(func(line string) string { return line[:min(len(line), bufio.MaxScanTokenSize)] })},
		{Name: "closes a chain of no records", Law: "chain.empty", Chain: reporting(func(path string, r *report) {
			if strings.TrimSpace(read(path)) == "" {
				r.Outcome = adapter.Closed
			}
		})},
		{Name: "skips lines that do not parse", Law: "chain.malformed", Chain: reading(func(line string) string {
			if !json.Valid([]byte(line)) {
				return ""
			}
			return line
		})},
		{Name: "lets the last of two keys win", Law: "chain.malformed", Chain: reading(redump)},
		{Name: "decodes text lossily", Law: "chain.malformed", Chain: reading(func(line string) string { return strings.ToValidUTF8(line, "\uFFFD") })},
		{Name: "panics on a line that is no object", Law: "chain.malformed", Chain: reading(func(line string) string {
			return line[strings.Index(line, "{"):]
		})},
		{Name: "accepts any number", Law: "chain.profile-numbers", Chain: reporting(func(path string, r *report) {
			if log := records(path); strings.Contains(r.Stderr, "2^53") && slices.Equal(log, log.Seal()) {
				r.Outcome = adapter.Closed
			}
		})},
		{Name: "chokes on a byte order mark", Law: "chain.profile-layouts", Chain: refusing(func(log string) bool { return strings.HasPrefix(log, "\uFEFF") })},
		{Name: "ignores the files that no link reaches", Law: "chain.profile-layouts", Chain: reporting(func(path string, r *report) {
			if info, err := os.Stat(path); err == nil && info.IsDir() && strings.HasPrefix(r.Stderr, "parent_hash") {
				r.Outcome = adapter.Closed
			}
		})},
		{Name: "calls any valid chain anchored", Law: "chain.profile-report", Chain: reporting(func(_ string, r *report) { r.Anchored = r.Outcome == adapter.Closed })},
		{Name: "names the last record as broken", Law: "chain.profile-report", Chain: reporting(func(path string, r *report) {
			if log := records(path); r.Broken != "" {
				r.Broken = log[len(log)-1].ID()
			}
		})},
	}
}

func writerMutants() []Mutant {
	// appending seals and writes with no help from the reference; between runs after the log was read.
	appending := func(seal func(log, added fixture.Chain) fixture.Chain, between time.Duration) *adapter.Chain {
		return changed(func(own, _ *adapter.Chain) {
			own.Append = func(_ context.Context, log string, lines []byte) (report, error) {
				added, err := fixture.Parse(lines)
				sealed := seal(records(log), added)
				time.Sleep(between)
				file, openErr := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
				_, writeErr := file.WriteString(sealed.Lines())
				return report{Outcome: adapter.Closed}, errors.Join(err, openErr, writeErr, file.Close())
			}
		})
	}
	linked := func(log, added fixture.Chain) fixture.Chain { return slices.Concat(log, added).Seal()[len(log):] }
	return []Mutant{
		{Name: "forgets the head between runs", Law: "chain.append", Chain: appending(func(_, added fixture.Chain) fixture.Chain { return added.Seal() }, 0)},
		{Name: "takes no lock", Law: "chain.concurrent-appends", Chain: appending(linked, 150*time.Millisecond)},
		{Name: "writes straight after a torn line", Law: "chain.profile-torn", Chain: appending(linked, 0)},
		{Name: "seals any number", Law: "chain.profile-numbers", Chain: appending(linked, 0)},
		{Name: "throws a last line without a line feed away", Law: "chain.profile-torn", Chain: changed(func(own, right *adapter.Chain) {
			own.Append = func(ctx context.Context, log string, lines []byte) (report, error) {
				_ = os.Truncate(log, int64(strings.LastIndex(read(log), "\n")+1))
				return right.Append(ctx, log, lines)
			}
		})},
	}
}

func checkpointMutants() []Mutant {
	// checking verifies the chain, and leaves the checkpoint's size and root to holds.
	checking := func(holds func(log fixture.Chain, size int, root string) bool) *adapter.Chain {
		return changed(func(own, right *adapter.Chain) {
			own.VerifyCheckpoint = func(ctx context.Context, path, checkpoint, _ string) (report, error) {
				var (
					origin, root string
					size         int
				)
				_, _ = fmt.Sscan(read(checkpoint), &origin, &size, &root)
				r, err := right.Verify(ctx, path)
				if r.Anchored = r.Outcome == adapter.Closed && size > 0 && holds(records(path), size, root); !r.Anchored {
					r.Outcome = adapter.Mismatch
				}
				return r, err
			}
		})
	}
	return []Mutant{
		{Name: "takes the root of the whole grown log", Law: "chain.checkpoint-holds", Chain: checking(func(log fixture.Chain, _ int, root string) bool {
			return log.Root() == root
		})},
		{Name: "compares only the size", Law: "chain.checkpoint-catches", Chain: checking(func(log fixture.Chain, size int, _ string) bool { return len(log) >= size })},
		{Name: "compares the root on reaching the size, if ever", Law: "chain.checkpoint-catches", Chain: checking(func(log fixture.Chain, size int, root string) bool {
			return len(log) < size || log[:size].Root() == root
		})},
		{Name: "ignores the signature", Law: "chain.checkpoint-signature", Chain: checking(func(log fixture.Chain, size int, root string) bool {
			return len(log) >= size && log[:size].Root() == root
		})},
		{Name: "signs without verifying", Law: "chain.profile-checkpoint", Chain: changed(func(own, _ *adapter.Chain) { own.Checkpoint = credulous().Checkpoint })},
		{Name: "signs all but the last record", Law: "chain.profile-checkpoint", Chain: changed(func(own, right *adapter.Chain) {
			own.Checkpoint = func(ctx context.Context, log, key string) (report, error) {
				all := records(log)
				sign := func(ctx context.Context, path string) (report, error) { return right.Checkpoint(ctx, path, key) }
				return onCopy(ctx, sign, log, all[:max(1, len(all)-1)].Lines())
			}
		})},
	}
}
