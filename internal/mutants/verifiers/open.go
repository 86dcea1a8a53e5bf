package verifiers

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// reporting is a flaw in what is made of a sound report.
func reporting(change func(dir string, report *adapter.Report)) Flaw {
	return func(v *verify.Verifier) adapter.Verifier {
		return adapter.VerifierFunc(func(ctx context.Context, dir string) (adapter.Report, error) {
			report, err := v.VerifyEpisode(ctx, dir)
			change(dir, &report)
			return report, err
		})
	}
}

// also adds a demand after a step.
func also(step string, demand func(*verify.Bundle) bool) Flaw {
	return around(step, func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
		if err := sound(b); err != nil || demand(b) {
			return err
		}
		return errors.New("the mutant's own demand is not met")
	})
}

// throwing turns a step's objection into an exception that nobody catches, if it mentions the cause.
func throwing(step, cause string) Flaw {
	return around(step, func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
		err := sound(b)
		if err != nil && strings.Contains(err.Error(), cause) {
			panic(err)
		}
		return err
	})
}

// forgiving drops a step's objection if it mentions the cause.
func forgiving(step, cause string) Flaw {
	return around(step, func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
		if err := sound(b); err != nil && !strings.Contains(err.Error(), cause) {
			return err
		}
		return nil
	})
}

func openMutants() []Mutant {
	return []Mutant{
		mutant("honest.closes", "demands a patch", also("patch", func(b *verify.Bundle) bool { return b.Patch != nil })),
		mutant("honest.closes", "closes only valid episodes", also("receipt", func(b *verify.Bundle) bool { return b.Derived["status"] == "ok" })),
		mutant("honest.closes", "demands its own platform", also("receipt", func(b *verify.Bundle) bool {
			return canon.Get(b.Receipt, "execution_facts", "platform", "os") == "linux"
		})),
		mutant("honest.closes", "reports only the signals that passed", reporting(func(_ string, r *adapter.Report) {
			for name, signal := range r.Signals {
				if signal.Replayed != "pass" {
					delete(r.Signals, name)
				}
			}
		})),
		mutant("open.no-bundle", "has one refusal for everything", reporting(func(_ string, r *adapter.Report) {
			if r.Outcome == adapter.Unavailable {
				r.Outcome = adapter.Mismatch
			}
		})),
		mutant("open.no-bundle", "never reads the bundle version", ignoring("bundle-version")),
		mutant("open.no-bundle", "matches the bundle version by prefix", before("bundle-version", func(b *verify.Bundle) {
			if version, _ := b.Manifest["episode_bundle_version"].(string); strings.HasPrefix(version, episode.BundleVersion) {
				b.Manifest["episode_bundle_version"] = episode.BundleVersion
			}
		})),
		mutant("open.records", "crashes on a missing record", throwing("records", "is missing")),
		mutant("open.records", "crashes on malformed JSON", throwing("records", "not readable JSON")),
		mutant("ids.volatile", "refuses a bundle reached through a symlink", also("manifest", func(b *verify.Bundle) bool {
			info, err := os.Lstat(b.Dir)
			return err == nil && info.IsDir()
		})),
		mutant("paths.followed", "assumes the usual path of the trace", before("records", func(b *verify.Bundle) {
			b.Manifest["members"].(canon.Object)["trace"] = "evidence/trace.json"
		})),
		mutant("paths.followed", "builds evidence paths from signal ids", after("members", func(b *verify.Bundle) {
			for member := range b.Paths {
				if signal, ok := strings.CutPrefix(member, "verifiers."); ok {
					b.Paths[member] = "evidence/verifiers/" + signal + ".json"
				}
			}
		})),
		mutant("json.shapes", "crashes on a record that is no object", throwing("records", "not a JSON object")),
		mutant("json.shapes", "crashes on a trace with no event", throwing("shapes", "no event")),
		mutant("sweep.unspecified", "crashes on a flag that is no boolean", throwing("members", "not true or false")),
		mutant("sweep.unsealed", "refuses a manifest with a key that it does not know", also("manifest", func(b *verify.Bundle) bool { return len(b.Manifest) <= 4 })),
	}
}
