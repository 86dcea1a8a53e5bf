package evaluate

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
)

// maxResult bounds the agent's result file, which takes many times its size once parsed.
const maxResult = 4 << 20

// read returns a file that the scan found, or says why it counts as absent.
func (r *Run) read(path string, limit int64) (data []byte, err error) {
	if _, regular := r.Left.Files[path]; !regular {
		if slices.Contains(r.Left.Special, path) {
			return nil, errors.New("it is not a regular file")
		}
		return nil, errors.New("the agent left none")
	}
	err = readRegular(r.Workspace.root, path, func(content io.Reader, size int64) error {
		if size > limit {
			return fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
		}
		data = make([]byte, size)
		_, err := io.ReadFull(content, data)
		return err
	})
	return data, err
}

func readFinding(r *Run) error {
	path := r.Task.Policy.ResultPath
	var result any
	data, err := r.read(path, maxResult)
	if err == nil {
		result, err = canon.Parse(data)
	}
	if err == nil {
		// A finding nests one level deeper than the result, and must still be readable.
		r.Finding = NewFinding(result)
		_, err = canon.Parse(canon.Append(nil, r.Finding))
	}
	if err != nil {
		r.Finding = NewFinding(nil)
		r.Notes = append(r.Notes, fmt.Sprintf("the finding is empty, for want of a usable %s: %v", path, err))
	}
	return nil
}

// NewFinding makes the finding that a result yields, whatever its shape.
func NewFinding(result any) canon.Object {
	source, _ := canon.Get(result, "finding").(canon.Object)
	citations, _ := source["citations"].([]any)
	statement, present := source["summary"]
	if !present {
		statement = ""
	}
	finding := canon.Object{"finding_version": "residency.finding.v1", "claims": []any{canon.Object{"statement": statement, "citations": citations}}}
	finding["finding_id"] = canon.Encoder(canon.Append).RecordID(canon.Finding, finding)
	return finding
}

func readPatch(r *Run) error {
	path := r.Task.Policy.PatchPath
	data, err := r.read(path, episode.MaxPatch)
	switch text := string(data); {
	case err != nil:
	case !utf8.ValidString(text):
		err = errors.New("it is not UTF-8")
	case episode.Blank(text):
		err = errors.New("it is blank")
	default:
		r.Patch = &text
		return nil
	}
	r.Notes = append(r.Notes, fmt.Sprintf("there is no patch, for want of a usable %s: %v", path, err))
	return nil
}
