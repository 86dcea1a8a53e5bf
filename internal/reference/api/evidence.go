package api

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
	"github.com/evidencekit/evidencekit/internal/reference/replay"
)

const (
	defaultLimit = 100
	maxLimit     = 1000
	// pageBytes ends a page of very large records early; its cursor leads on.
	pageBytes = 16 << 20
)

type evidenceAnswer struct {
	ArtifactHash string `json:"artifact_hash"`
	VerifierID   string `json:"verifier_id"`
	replay.Judgement
	Evidence  jsontext.Value `json:"evidence"`
	CreatedAt string         `json:"created_at"`
	Record    jsontext.Value `json:"record"`
}

func present(r *chain.Record) evidenceAnswer {
	return evidenceAnswer{r.Hash.Hex(), r.VerifierID, replay.Judgement{Verdict: r.Verdict, Score: r.Score}, r.Evidence, r.Timestamp, r.JSON}
}

func (s *Server) locate(r *http.Request, hash string) (view, int64, error) {
	log, err := s.store.sync(r.Context())
	if err != nil {
		return log, 0, err
	}
	index, ok := s.store.find(log, hash)
	if !ok {
		err = refuse(http.StatusNotFound, "no record has the hash %.100q", hash)
	}
	return log, index, err
}

func (s *Server) record(r *http.Request, hash string) (*chain.Record, error) {
	log, index, err := s.locate(r, hash)
	if err != nil {
		return nil, err
	}
	return s.store.read(log, index)
}

func (s *Server) fetch(r *http.Request) (evidenceAnswer, error) {
	record, err := s.record(r, r.PathValue("hash"))
	if err != nil {
		return evidenceAnswer{}, err
	}
	return present(record), nil
}

type listAnswer struct {
	Evidence []evidenceAnswer `json:"evidence"`
	Count    int              `json:"count"`
	// NextCursor is the hash of the page's last record, so it outlasts appends and restarts.
	NextCursor *string `json:"next_cursor"`
}

func (s *Server) list(r *http.Request) (answer listAnswer, err error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return answer, refuse(http.StatusUnprocessableEntity, "the query: %v", err)
	}
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(defaultLimit)))
	if err != nil || limit < 1 || limit > maxLimit {
		return answer, refuse(http.StatusUnprocessableEntity, "limit must be a whole number from 1 to %d", maxLimit)
	}
	log, err := s.store.sync(r.Context())
	if err != nil {
		return answer, err
	}
	before := log.size()
	if cursor := query.Get("cursor"); cursor != "" {
		var ok bool
		if before, ok = s.store.find(log, cursor); !ok {
			return answer, refuse(http.StatusUnprocessableEntity, "cursor must be the next_cursor of an earlier page")
		}
	}
	size := 0
	for _, index := range s.store.newest(query.Get("verifier_id"), before, limit+1) {
		if answer.Count == limit || size > pageBytes {
			answer.NextCursor = new(answer.Evidence[answer.Count-1].ArtifactHash)
			break
		}
		record, err := s.store.read(log, index)
		if err != nil {
			return answer, err
		}
		answer.Evidence, answer.Count, size = append(answer.Evidence, present(record)), answer.Count+1, size+len(record.JSON)
	}
	return answer, nil
}

type replayAnswer struct {
	Outcome  chain.Outcome     `json:"outcome"`
	Original replay.Judgement  `json:"original"`
	Replayed *replay.Judgement `json:"replayed"`
	Detail   string            `json:"detail,omitzero"`
}

func (s *Server) replay(r *http.Request) (replayAnswer, error) {
	const form = `{"artifact_hash": string}`
	request, err := decode[struct {
		ArtifactHash string `json:"artifact_hash"`
	}](r, form)
	if err != nil {
		return replayAnswer{}, err
	}
	if request.ArtifactHash == "" {
		return replayAnswer{}, refuse(http.StatusUnprocessableEntity, "the body must be %s", form)
	}
	record, err := s.record(r, request.ArtifactHash)
	if err != nil {
		return replayAnswer{}, err
	}
	result := replay.Replayer{Verifiers: s.config.Verifiers}.Record(r.Context(), record)
	return replayAnswer{result.Outcome, result.Original, result.Replayed, result.Detail}, nil
}
