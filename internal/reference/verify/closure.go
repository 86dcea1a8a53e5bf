package verify

import (
	"fmt"
	"sync"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
)

// manyNodes is the size of a tree from which its snapshot is worth hashing on another core meanwhile.
const manyNodes = 1000

func readShapes(b *Bundle) (err error) {
	b.snapshotID = sync.OnceValue(func() string { return b.Encode.RecordID(canon.Snapshot, b.Snapshot) })
	if len(b.Nodes) > manyNodes {
		go b.snapshotID()
	}
	if b.Episode.Plan, err = episode.ReadPlan(b.Task, b.Reward); err != nil {
		return err
	}
	if b.Subject.Files, err = episode.ReadSnapshot(b.Snapshot, b.SafePath); err != nil {
		return err
	}
	b.Places = append(b.Episode.Plan.Places(), episode.Place{Name: "members.verifiers", Signals: b.declaredEvidence()})
	for _, key := range []string{"verification", "verification_evidence", "verifier_versions"} {
		b.Places = append(b.Places, episode.Place{Name: "receipt." + key, Signals: episode.Keys(b.stored(key))})
	}

	f := episode.Fields{File: "the trace"}
	if events := f.List(b.Trace["events"], "events"); len(events) > 0 {
		b.Event = f.Object(events[0], "the first event")
	}
	if b.Event == nil {
		f.Failf("it has no event")
	}
	if code := b.Event["exit_code"]; code != nil {
		b.Episode.Process.ExitCode = &f.Ints([]any{code}, "exit_code")[0]
	}
	return f.Err
}

func checkSignalIDs(b *Bundle) error {
	for _, place := range b.Places {
		for _, signal := range place.Signals {
			if !b.LegalSignal(signal) {
				return episode.IllegalSignal(signal, place.Name)
			}
		}
	}
	return nil
}

// identifies checks that a record's computed id is the one that it declares, if
// it declares one, and the one that the receipt gives under the keys.
func (b *Bundle) identifies(member string, kind canon.Kind, record canon.Object, id string, keys ...string) error {
	if declared := record[kind.Key]; declared != nil && declared != id {
		return fmt.Errorf("%q declares the %s %s, but its content hashes to %s", b.Paths[member], kind.Key, episode.Show(declared), id)
	}
	return b.inReceipt(member, id, keys...)
}

func (b *Bundle) inReceipt(member, id string, keys ...string) error {
	switch named := canon.Get(b.Receipt, keys...); {
	case named == canon.Nullable(id):
		return nil
	case id == "":
		return fmt.Errorf("the receipt names the %s %s, but the manifest lists none", member, episode.Show(named))
	default:
		return fmt.Errorf("%q hashes to %s, but the receipt names %s", b.Paths[member], id, episode.Show(named))
	}
}

func checkSnapshotID(b *Bundle) error {
	b.Episode.SnapshotID = b.snapshotID()
	return b.identifies("snapshot", canon.Snapshot, b.Snapshot, b.Episode.SnapshotID, "subject", "snapshot_id")
}

func checkRewardID(b *Bundle) error {
	b.Episode.RewardID = b.Encode.RecordID(canon.Reward, b.Reward)
	return b.identifies("reward", canon.Reward, b.Reward, b.Episode.RewardID, "reward_id")
}

func checkTaskID(b *Bundle) error {
	b.Episode.TaskID = b.Encode.RecordID(canon.Task, b.Task)
	return b.identifies("task", canon.Task, b.Task, b.Episode.TaskID, "task_id")
}

func checkTraceID(b *Bundle) error {
	b.Episode.TraceID = b.Encode.RecordID(canon.Trace, b.Trace)
	return b.identifies("trace", canon.Trace, b.Trace, b.Episode.TraceID, "trace_id")
}

func checkRewardBinding(b *Bundle) error {
	return b.binds("reward", b.Task["reward_id"], b.Episode.RewardID)
}

func checkSnapshotBinding(b *Bundle) error {
	return b.binds("snapshot", canon.Get(b.Task, "subject", "snapshot_id"), b.Episode.SnapshotID)
}

func (b *Bundle) binds(member string, named any, id string) error {
	if named != id {
		return fmt.Errorf("%q names the %s %s, but %q is %s", b.Paths["task"], member, episode.Show(named), b.Paths[member], id)
	}
	return nil
}

func checkSubject(b *Bundle) error { return b.Subject.Check(b.Ctx) }
