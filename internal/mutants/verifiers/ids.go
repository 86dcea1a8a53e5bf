package verifiers

import (
	"maps"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// trusting copies a value of the stored receipt into the derived one, before its id is computed.
func trusting(keys ...string) Flaw {
	return after("derive", func(b *verify.Bundle) {
		last := len(keys) - 1
		if parent, ok := canon.Get(b.Derived, keys[:last]...).(canon.Object); ok {
			parent[keys[last]] = canon.Get(b.Receipt, keys...)
		}
		b.Derived["episode_id"] = b.Encode.RecordID(canon.Episode, b.Derived)
	})
}

// hashing changes each value before it is encoded.
func hashing(change func(any) any) Flaw {
	return changing(func(v *verify.Verifier) {
		v.Encode = func(dst []byte, value any) []byte { return canon.Append(dst, everywhere(value, change)) }
	})
}

// everywhere copies a value, with change applied to it and to all that it holds.
func everywhere(value any, change func(any) any) any {
	switch v := value.(type) {
	case canon.Object:
		copied := canon.Object{}
		for key, item := range v {
			copied[key] = everywhere(item, change)
		}
		value = copied
	case []any:
		copied := make([]any, len(v))
		for i, item := range v {
			copied[i] = everywhere(item, change)
		}
		value = copied
	}
	return change(value)
}

func idMutants() []Mutant {
	return []Mutant{
		mutant("ids.false-declared", "never reads the snapshot's declared id", before("snapshot-id", func(b *verify.Bundle) { delete(b.Snapshot, "snapshot_id") })),
		mutant("ids.false-declared", "never reads the trace's declared id", before("trace-id", func(b *verify.Bundle) { delete(b.Trace, "trace_id") })),
		mutant("ids.false-declared", "never reads the manifest's id", ignoring("manifest-id")),
		mutant("ids.false-declared", "never reads the receipt's id", ignoring("receipt-id")),
		mutant("ids.false-declared", "compares ids in any letter case", before("task-id", func(b *verify.Bundle) {
			b.Task["task_id"] = strings.ToLower(b.Task["task_id"].(string))
		})),
		mutant("ids.false-declared", "takes an empty id for none, being falsy", before("reward-id", func(b *verify.Bundle) {
			if b.Reward["reward_id"] == "" {
				delete(b.Reward, "reward_id")
			}
		})),
		mutant("tamper.unsealed", "trusts the task's declared id", around("task-id", func(b *verify.Bundle, _ func(*verify.Bundle) error) error {
			b.Episode.TaskID, _ = b.Task["task_id"].(string)
			return nil
		})),
		mutant("ids.optional", "demands a declared id", also("task-id", func(b *verify.Bundle) bool { return b.Task["task_id"] != nil })),
		mutant("ids.optional-in-finding", "copies the finding's declared id", after("finding", func(b *verify.Bundle) {
			b.Episode.FindingID, _ = b.Finding["finding_id"].(string)
		})),
		mutant("ids.references", "copies the receipt's trace id", both(forgiving("trace-id", "the receipt names"), trusting("trace_id"))),
		mutant("ids.references", "copies the receipt's outputs", both(forgiving("patch", "the receipt names"), trusting("outputs"))),
		mutant("task.bindings", "does not bind the reward", ignoring("reward-binding")),
		mutant("task.bindings", "does not bind the snapshot", ignoring("snapshot-binding")),
		mutant("task.bindings", "checks a binding only if it is there", forgiving("reward-binding", "the reward null")),
		mutant("ids.sealed-keys", "decodes the task into a struct, which drops unknown keys", before("task-id", func(b *verify.Bundle) {
			maps.DeleteFunc(b.Task, func(key string, _ any) bool {
				return !strings.Contains(" task_spec_version substrate_profile subject reward_id task_id instructions verifier_plan agent_run_policy test_plan ", " "+key+" ")
			})
		})),
		mutant("ids.sealed-keys", "omits null fields from the reward", before("reward-id", func(b *verify.Bundle) {
			maps.DeleteFunc(b.Reward, func(_ string, value any) bool { return value == nil })
		})),
		mutant("ids.sealed-keys", "hashes the first event only", before("trace-id", func(b *verify.Bundle) { b.Trace["events"] = b.Trace["events"].([]any)[:1] })),
		mutant("ids.sealed-keys", "hashes an event's missing keys as null", before("trace-id", func(b *verify.Bundle) {
			for _, key := range canon.EventKeys {
				if _, present := b.Event[key]; !present {
					b.Event[key] = nil
				}
			}
		})),
		mutant("ids.volatile", "hashes the whole receipt", also("receipt-id", func(b *verify.Bundle) bool { return len(b.Receipt) == len(b.Derived) })),
		mutant("ids.volatile", "hashes whole events", also("trace-id", func(b *verify.Bundle) bool { return len(b.Event) <= len(canon.EventKeys) })),
		mutant("sweep.sealed", "derives the facts' version instead of reading it", before("derive", func(b *verify.Bundle) {
			if facts, ok := b.Receipt["execution_facts"].(canon.Object); ok {
				facts["execution_facts_version"] = "residency.execution-facts.v1"
			}
		})),
	}
}
