package canon

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"strings"
	"sync"
	"unicode/utf8"
)

// Digest is "sha256:" and the hex digest of data.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return DigestOf(sum[:])
}

// DigestOf writes a finished SHA-256 sum as a digest.
func DigestOf(sum []byte) string { return "sha256:" + hex.EncodeToString(sum) }

// LF turns CRLF, then lone CR, into LF.
func LF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Encoder makes ids from the canonical form that it appends. The format's is Append.
type Encoder func(dst []byte, value any) []byte

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (e Encoder) sum(value any) string {
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	*buf = e((*buf)[:0], value)
	sum := sha256.Sum256(*buf)
	return hex.EncodeToString(sum[:])
}

// Digest is the digest of the canonical value.
func (e Encoder) Digest(value any) string { return "sha256:" + e.sum(value) }

// ID is the prefix, a dash and the hash of the canonical value.
func (e Encoder) ID(prefix string, value any) string { return prefix + "-" + e.sum(value) }

// Kind is a kind of record that has an id.
type Kind struct{ Prefix, Key string }

// The kinds of record.
var (
	Snapshot = Kind{"snap", "snapshot_id"}
	Reward   = Kind{"rew", "reward_id"}
	Task     = Kind{"task", "task_id"}
	Finding  = Kind{"finding", "finding_id"}
	Trace    = Kind{"trace", "trace_id"}
	Episode  = Kind{"episode", "episode_id"}
)

// ReceiptKeys are the fifteen keys of a receipt that its id seals.
var ReceiptKeys = []string{
	"episode_version", "replayability", "substrate_profile", "task_id", "reward_id", "trace_id", "subject", "outputs",
	"verification", "verification_evidence", "verifier_versions", "reward", "status", "validity", "execution_facts",
}

// EventKeys are the twelve keys of a trace event that the trace's id seals.
var EventKeys = []string{
	"command", "cwd", "environment_keys", "exit_code", "stdout_digest", "stderr_digest", "result_file_digest",
	"files_created_digest", "files_modified_digest", "files_deleted_digest", "file_modes_changed_digest", "policy_violations_digest",
}

// RecordID is the id of a record, whatever id it declares.
func (e Encoder) RecordID(kind Kind, record Object) string {
	return e.ID(kind.Prefix, kind.Sealed(record))
}

// Sealed is the part of a record that its id hashes.
func (k Kind) Sealed(record Object) Object {
	switch k {
	case Episode:
		return cut(record, ReceiptKeys)
	case Trace:
		events, _ := record["events"].([]any)
		sealed := make([]any, len(events))
		for i, event := range events {
			sealed[i] = event
			if object, ok := event.(Object); ok {
				sealed[i] = cut(object, EventKeys)
			}
		}
		return Object{"trace_version": record["trace_version"], "events": sealed}
	}
	record = maps.Clone(record)
	delete(record, k.Key)
	return record
}

const patchPiece = 256 << 10

// PatchID is the id of a patch's text.
func (e Encoder) PatchID(text string) string {
	if text = LF(text); len(text) <= patchPiece {
		return e.ID("patch", Object{"patch_version": "residency.patch.v1", "diff": text})
	}
	// Escapes can make a patch six times as long, so a large one is hashed in pieces.
	sum, piece := sha256.New(), []byte(nil)
	sum.Write([]byte(`{"diff":"`))
	for text != "" {
		end := min(patchPiece, len(text))
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		piece, text = e(piece[:0], text[:end]), text[end:]
		sum.Write(piece[1 : len(piece)-1])
	}
	sum.Write([]byte(`","patch_version":"residency.patch.v1"}`))
	return "patch-" + hex.EncodeToString(sum.Sum(nil))
}

func cut(object Object, keys []string) Object {
	kept := make(Object, len(keys))
	for _, key := range keys {
		if value, ok := object[key]; ok {
			kept[key] = value
		}
	}
	return kept
}
