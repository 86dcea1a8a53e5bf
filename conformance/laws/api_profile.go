package laws

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/evidencekit/evidencekit/fixtures/chains"
)

// apiPages bounds a walk, which on a busy server passes other people's records too.
const apiPages = 500

func apiProfileLaws() []Law {
	return []Law{{
		ID: "api.profile-paging", Level: Hardened,
		Rule: "Under the profile, paging returns each record once, also while records are added.",
		Why:  "Pages counted from the top shift with each new record, so an export repeats some and can miss others.",
		Cases: []Case{
			apiProfileCase("at-rest", apiPagesThrough("limit=2", false)),
			apiProfileCase("while-records-are-added", apiPagesThrough("limit=2", true)),
			apiProfileCase("by-verifier", apiPagesThrough(apiFilter(chains.RowExists, 3), true)),
			apiProfileCase("ends", func(a *apiTrial) {
				if page, answer := a.list(apiFilter("evidencekit/no.such.verifier", 1)); page.NextCursor != "" {
					a.wrong(answer, "no next_cursor, as there is nothing more")
				}
			}),
		},
	}, {
		ID: "api.profile-record", Level: Hardened,
		Rule: "Under the profile, a client can recompute a record's hash from what the server returns.",
		Why:  "A proof covers only the hash; this is what ties it to the input and the verdict.",
		Cases: []Case{
			apiRecomputes("plain", "/completions/0", "I added the row."),
			apiRecomputes("escapes", "/completions/0", chainAwkwardText),
			apiRecomputes("numbers", "/ground_truth/pre_result/values", chainNumbers),
			apiRecomputes("key-order", "/ground_truth/pre_result/values", chainKeys),
		},
	}, {
		ID: "api.profile-checkpoints", Level: Hardened,
		Rule: "Under the profile, a proof carries its anchor's checkpoint, and later checkpoints extend earlier ones.",
		Why:  "If each anchor stands alone, the server can drop or rewrite what an earlier one held.",
		Cases: []Case{
			apiProfileCase("in-the-proof", func(a *apiTrial) { a.checkpointOfNew(3) }).needing(apiAnchoring()),
			apiProfileCase("later-extends-earlier", apiExtends).needing(apiAnchoring()),
		},
	}}
}

// walk pages from the newest record until done, and fails if a record comes twice.
func (a *apiTrial) walk(query string, between func(), done func(seen []apiHash) bool) (seen []apiHash) {
	cursor := ""
	for range apiPages {
		page, answer := a.list(query + cursor)
		for _, r := range page.Evidence {
			if slices.Contains(seen, r.Hash) {
				a.wrong(answer, "each record once, but an earlier page had %s", r.Hash)
			}
			seen = append(seen, r.Hash)
		}
		if done(seen) {
			return seen
		}
		if page.NextCursor == "" || page.Count == 0 {
			a.wrong(answer, "records and a next_cursor, as some that the kit stored have not been listed yet")
		}
		cursor = "&cursor=" + url.QueryEscape(page.NextCursor)
		between()
	}
	a.failf("expected: paging reaches the records that were just stored\nobserved: not within %d pages", apiPages)
	return nil
}

func apiPagesThrough(query string, adding bool) func(*apiTrial) {
	return func(a *apiTrial) {
		hashes, added := a.storeNew(7), 0
		seen := a.walk(query, func() {
			if added++; adding && added <= 3 {
				a.storeNew(1)
			}
		}, func(seen []apiHash) bool { return slices.Contains(seen, hashes[0]) })
		ours := slices.DeleteFunc(seen, func(h apiHash) bool { return !slices.Contains(hashes, h) })
		if slices.Reverse(hashes); !slices.Equal(ours, hashes) {
			a.failf("expected: the pages of ?%s hold, newest first, %.8s\nobserved: %.8s", query, hashes, ours)
		}
	}
}

func apiRecomputes(name, pointer string, value any) Case {
	return apiProfileCase(name, func(a *apiTrial) {
		request := apiRow(true).With(pointer, value)
		stored := a.store(request)
		got, answer := a.fetch(stored.Hash.path())
		if got.Record.Kind() != '{' {
			a.wrong(answer, "the whole record, under record")
		}
		record, hash := chains.Record(got.Record), "sha256:"+string(stored.Hash)
		if recomputed := record.Seal().Hash(); recomputed != hash || record.Hash() != hash {
			a.wrong(answer, "a record that declares and hashes to %s (it hashes to %s)", hash, recomputed)
		}
		for _, field := range []struct {
			pointer string
			want    chains.Raw
		}{
			{"/verifier_id", request.Get("/verifier_id")},
			{"/input/completions", request.Get("/completions")},
			{"/input/ground_truth/table", request.Get("/ground_truth/table")},
			{"/evidence/result", request.Get("/ground_truth/pre_result")},
			{"/verdict", `"PASS"`},
			{"/score", "1"},
		} {
			if !record.Get(field.pointer).Equals(field.want) {
				a.wrong(answer, "a record that has %s at %s", field.want, field.pointer)
			}
		}
	})
}

// checkpointOfNew anchors n records, and gives the first one's proof once its checkpoint agrees with the anchor.
func (a *apiTrial) checkpointOfNew(n int) apiProof {
	hashes, anchor := a.anchorNew(n)
	proof, answer := a.proves(hashes[0], anchor)
	if proof.Scheme != "rfc6962" || proof.TreeSize != anchor.LeafCount {
		a.wrong(answer, "the scheme rfc6962, and the anchor's leaf_count %d as tree_size", anchor.LeafCount)
	}
	// The API does not publish the key, so the note's form is checked and its signature is not.
	_, err := note.Open([]byte(proof.Checkpoint), note.VerifierList())
	unverified, ok := errors.AsType[*note.UnverifiedNoteError](err)
	if !ok {
		a.wrong(answer, "a checkpoint that is a signed note (%v)", err)
	}
	if _, rest, _ := strings.Cut(unverified.Note.Text, "\n"); !strings.HasPrefix(rest, fmt.Sprintf("%d\n%s\n", proof.TreeSize, proof.Root.bytes())) {
		a.wrong(answer, "a checkpoint of the size %d and the root %s (it says %q)", proof.TreeSize, proof.Root.bytes(), unverified.Note.Text)
	}
	return proof
}

// apiExtends needs no route for consistency: the left siblings of the first leaf
// after an anchor are that anchor's whole tree.
func apiExtends(a *apiTrial) {
	earlier, later := a.checkpointOfNew(3), a.checkpointOfNew(2)
	between := later.LeafIndex - earlier.TreeSize
	if between < 0 {
		a.failf("expected: a record stored after an anchor of %d has a leaf_index of at least that\nobserved: %d", earlier.TreeSize, later.LeafIndex)
	}
	if between > 0 {
		at := func(seen []apiHash) int64 { return int64(slices.Index(seen, later.Hash)) }
		seen := a.walk("limit=100", func() {}, func(seen []apiHash) bool { return at(seen) >= 0 && at(seen)+between < int64(len(seen)) })
		later, _ = a.proves(seen[at(seen)+between], apiAnchor{BatchID: later.BatchID, Root: later.Root})
	}
	var root *tlog.Hash
	for _, step := range later.Steps {
		switch sibling := step.Sibling.bytes(); {
		case step.Direction != "left":
		case root == nil:
			root = &sibling
		default:
			root = new(tlog.NodeHash(sibling, *root))
		}
	}
	if root == nil || *root != earlier.Root.bytes() {
		a.failf("expected: the first %d leaves of batch %s give the root of batch %s, %s\nobserved: by the proof of leaf %d, they do not",
			earlier.TreeSize, later.BatchID, earlier.BatchID, earlier.Root, later.LeafIndex)
	}
}
