package chain

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

const (
	// PublicKeySuffix follows a private key's path in that of its public key.
	PublicKeySuffix = ".pub"

	privateKeyPrefix = "PRIVATE+KEY+"
	signaturePrefix  = "— "
	maxNoteBytes     = 1 << 20
)

// ErrSignature is wrapped by the error for a checkpoint that the key did not sign as it stands.
var ErrSignature = errors.New("the checkpoint was altered, or signed with another key")

// Checkpoint commits to the first Size records of a chain.
type Checkpoint struct {
	Origin string
	Size   int64
	// Root is that of the RFC 6962 tree over the records' hashes.
	Root tlog.Hash
}

// GenerateKey writes a new Ed25519 key to path, and its public key beside it. It
// replaces neither. The origin names the log in every checkpoint that the key
// signs; an empty one is made up.
func GenerateKey(path, origin string) error {
	if origin == "" {
		origin = "evidencekit/" + strings.ToLower(rand.Text())
	}
	private, public, err := note.GenerateKey(rand.Reader, origin)
	if err != nil {
		return err
	}
	if _, err := note.NewSigner(private); err != nil || strings.HasPrefix(origin, "—") || strings.ContainsFunc(origin, func(r rune) bool { return r < ' ' }) {
		return fmt.Errorf("the origin %q must be a name without spaces or plus signs, such as example.com/evidence", origin)
	}
	if err := CreateFile(path, strings.NewReader(private+"\n"), 0o600); err != nil {
		return err
	}
	if err := CreateFile(path+PublicKeySuffix, strings.NewReader(public+"\n"), 0o644); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// ReadSigner reads a private key's file.
func ReadSigner(path string) (note.Signer, error) {
	lines, err := readLines(path)
	if err != nil {
		return nil, err
	}
	signer, err := note.NewSigner(strings.Join(lines, "\n"))
	if err != nil {
		return nil, fmt.Errorf("%s is not a private key, which is one line that starts with %s", path, privateKeyPrefix)
	}
	return signer, nil
}

// ReadVerifier reads a public key's file.
func ReadVerifier(path string) (note.Verifier, error) {
	lines, err := readLines(path)
	if err != nil {
		return nil, err
	}
	key := strings.Join(lines, "\n")
	if strings.HasPrefix(key, privateKeyPrefix) {
		return nil, fmt.Errorf("%s is a private key; verify with the public one, %[1]s%s", path, PublicKeySuffix)
	}
	verifier, err := note.NewVerifier(key)
	if err != nil {
		return nil, fmt.Errorf("%s is not a public key, which is one line of the form ORIGIN+ID+KEY", path)
	}
	return verifier, nil
}

// Sign verifies the chain at path and gives a signed checkpoint of all of it.
// There is none unless the report is closed.
func Sign(ctx context.Context, path string, signer note.Signer) ([]byte, Report, error) {
	return Parts{}.Sign(ctx, path, signer)
}

// Sign is the function Sign with these parts.
func (p Parts) Sign(ctx context.Context, path string, signer note.Signer) ([]byte, Report, error) {
	var tree frontier
	report := Verify(ctx, path, Options{Parts: p, Visit: func(r *Record) error {
		tree.add(r.Hash[:])
		return nil
	}})
	if !report.OK {
		return nil, report, report.Err()
	}
	signed, err := Checkpoint{signer.Name(), tree.size, tree.root()}.Sign(signer)
	return signed, report, err
}

// Sign writes the checkpoint as a C2SP signed note.
func (c Checkpoint) Sign(signer note.Signer) ([]byte, error) {
	return note.Sign(&note.Note{Text: fmt.Sprintf("%s\n%d\n%s\n", c.Origin, c.Size, c.Root)}, signer)
}

// ReadCheckpoint reads a checkpoint's file and checks its signature.
func ReadCheckpoint(path string, key note.Verifier) (Checkpoint, error) {
	lines, err := readLines(path)
	if err != nil {
		return Checkpoint{}, err
	}
	malformed := fmt.Errorf("%s is not a checkpoint: origin, size and root on a line each, an empty line, then signatures", path)
	body := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, signaturePrefix) })
	if body < 3 {
		return Checkpoint{}, malformed
	}
	size, sizeErr := strconv.ParseInt(lines[1], 10, 64)
	root, rootErr := tlog.ParseHash(lines[2])
	if sizeErr != nil || rootErr != nil || size < 0 || strconv.FormatInt(size, 10) != lines[1] {
		return Checkpoint{}, malformed
	}
	signed := strings.Join(slices.Insert(slices.Clone(lines), body, ""), "\n") + "\n"
	if _, err := note.Open([]byte(signed), note.VerifierList(key)); err != nil {
		return Checkpoint{}, fmt.Errorf("%s: %w: %w", path, ErrSignature, err)
	}
	if size == 0 {
		return Checkpoint{}, fmt.Errorf("%s covers no records, so every chain would hold against it", path)
	}
	return Checkpoint{lines[0], size, root}, nil
}

// VerifyAgainst is Verify with the checkpoint and the public key in these files.
func VerifyAgainst(ctx context.Context, path, checkpointFile, keyFile string, options Options) Report {
	key, err := ReadVerifier(keyFile)
	if err != nil {
		return Report{Outcome: Unavailable, Detail: err.Error()}
	}
	checkpoint, err := ReadCheckpoint(checkpointFile, key)
	switch {
	case errors.Is(err, ErrSignature):
		return Report{Outcome: Mismatch, Detail: err.Error()}
	case err != nil:
		return Report{Outcome: Unavailable, Detail: err.Error()}
	}
	options.Checkpoint = &checkpoint
	return Verify(ctx, path, options)
}

// readLines gives the lines of a small file that are not blank, however an editor saved it.
func readLines(path string) ([]string, error) {
	// A key may come through a pipe, from a secret store.
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(Text(file), maxNoteBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxNoteBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB, so it is no key or checkpoint", path, maxNoteBytes>>20)
	}
	var lines []string
	for line := range strings.Lines(string(content)) {
		if line = strings.Trim(line, whitespace); line != "" {
			lines = append(lines, line)
		}
	}
	return lines, nil
}
