package builtin

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/reference/api"
	"github.com/evidencekit/evidencekit/internal/reference/replay"
)

// api serves a new log on loopback. Its anchors cost nothing, so they are allowed.
func (h Host) api() (*adapter.API, func(), error) {
	dir, err := os.MkdirTemp(h.Dir, "api")
	if err != nil {
		return nil, nil, err
	}
	config := api.Config{Log: filepath.Join(dir, "log.jsonl"), APIKey: rand.Text(), AdminKey: rand.Text(), Verifiers: replay.Builtin()}
	server, err := api.Open(context.Background(), config)
	if err != nil {
		return nil, nil, err
	}
	listener, err := api.Listen("127.0.0.1:0", config.APIKey)
	if err != nil {
		return nil, nil, errors.Join(err, server.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		// If it ends early, the cases fail for want of an answer.
		_ = errors.Join(server.Serve(ctx, listener), server.Close())
	}()
	client := &adapter.API{URL: "http://" + listener.Addr().String(), Key: config.APIKey, AdminKey: config.AdminKey, AllowAnchor: true, Profile: adapter.ChainProfile}
	return client, func() { cancel(); <-stopped }, nil
}
