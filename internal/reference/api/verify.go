package api

import (
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
	"github.com/evidencekit/evidencekit/internal/reference/replay"
)

const (
	maxCompletions = 1000
	// maxStoredBytes bounds what one request adds: each completion's record repeats the ground truth.
	maxStoredBytes = 64 << 20

	verifyForm = `{"verifier_id": string, "completions": [string], "ground_truth": object}`
)

type verifyRequest struct {
	VerifierID  string         `json:"verifier_id"`
	Completions []*string      `json:"completions"`
	GroundTruth jsontext.Value `json:"ground_truth"`
	// These two are optional, and serve curation.
	EpisodeID string         `json:"episode_id"`
	Prompt    jsontext.Value `json:"prompt"`
}

type recordInput struct {
	Completions []*string      `json:"completions"`
	GroundTruth jsontext.Value `json:"ground_truth"`
	Prompt      jsontext.Value `json:"prompt,omitzero"`
}

type observation struct {
	Query  jsontext.Value `json:"query"`
	Result jsontext.Value `json:"result"`
}

type unsealedRecord struct {
	VerifierID      string         `json:"verifier_id"`
	VerifierVersion string         `json:"verifier_version"`
	EpisodeID       string         `json:"episode_id,omitzero"`
	Input           jsontext.Value `json:"input"`
	Evidence        observation    `json:"evidence"`
	replay.Judgement
}

type verifyResult struct {
	replay.Judgement
	Evidence     observation `json:"evidence"`
	ArtifactHash string      `json:"artifact_hash"`
	Passed       bool        `json:"passed"`
}

type verifyAnswer struct {
	Results []verifyResult `json:"results"`
}

// verify stores one record per completion: all of them, or none.
func (s *Server) verify(r *http.Request) (answer verifyAnswer, err error) {
	request, err := decode[verifyRequest](r, verifyForm)
	if err != nil {
		return answer, err
	}
	seen, err := request.observation()
	if err != nil {
		return answer, err
	}
	verifier, ok := s.config.Verifiers.Present(request.VerifierID)
	if !ok {
		return answer, refuse(http.StatusNotFound, "there is no verifier %.200q", request.VerifierID)
	}
	var drafts []chain.Draft
	for _, completion := range request.Completions {
		record := unsealedRecord{VerifierID: verifier.ID, VerifierVersion: verifier.Version, EpisodeID: request.EpisodeID, Evidence: seen}
		if record.Input, err = json.Marshal(recordInput{[]*string{completion}, request.GroundTruth, request.Prompt}); err != nil {
			return answer, err
		}
		if record.Judgement, err = verifier.Call(r.Context(), record.Input, seen.Result); err != nil {
			return answer, err
		}
		draft, err := record.draft()
		if err != nil {
			return answer, refuse(http.StatusUnprocessableEntity, "the record cannot be stored: %v", err)
		}
		drafts = append(drafts, draft)
		answer.Results = append(answer.Results, verifyResult{Judgement: record.Judgement, Evidence: seen, Passed: record.Verdict == chain.Pass})
	}
	// A log that was cut or broken under us must not grow.
	if _, err := s.store.sync(r.Context()); err != nil {
		return answer, err
	}
	receipts, err := s.store.log.Append(r.Context(), drafts...)
	for i, receipt := range receipts {
		answer.Results[i].ArtifactHash = receipt.Hash.Hex()
	}
	if err == nil {
		// Once indexed, these records are missed if they are cut. They are stored whatever this says.
		_, _ = s.store.sync(r.Context())
	}
	return answer, err
}

func (r unsealedRecord) draft() (chain.Draft, error) {
	encoded, err := json.Marshal(r)
	if err != nil {
		return chain.Draft{}, err
	}
	return chain.NewDraft(encoded)
}

// observation checks the request, and takes the observed state from its ground truth.
func (r verifyRequest) observation() (seen observation, err error) {
	var truth replay.Object
	if r.VerifierID == "" || r.Completions == nil || slices.Contains(r.Completions, nil) || r.GroundTruth.Kind() != '{' || json.Unmarshal(r.GroundTruth, &truth) != nil {
		return seen, refuse(http.StatusUnprocessableEntity, "the body must be %s", verifyForm)
	}
	seen = observation{Query: truth["query"], Result: truth[replay.PreResult]}
	switch repeated := len(r.GroundTruth) + len(seen.Query) + len(seen.Result) + len(r.Prompt) + len(r.EpisodeID); {
	case seen.Result != nil && seen.Result.Kind() != '{' && seen.Result.Kind() != 'n':
		err = refuse(http.StatusUnprocessableEntity, "ground_truth.pre_result must be an object or null")
	case len(r.Completions) > maxCompletions:
		err = refuse(http.StatusRequestEntityTooLarge, "a request may hold %d completions; send fewer at a time", maxCompletions)
	case int64(repeated)*int64(len(r.Completions)) > maxStoredBytes:
		err = refuse(http.StatusRequestEntityTooLarge, "the records would take more than %d MiB; send fewer completions at a time", maxStoredBytes>>20)
	}
	return seen, err
}
