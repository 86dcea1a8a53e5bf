// Package api serves the evidence API over one log.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
	"github.com/evidencekit/evidencekit/internal/reference/replay"
)

const (
	headerTimeout = 10 * time.Second
	readTimeout   = time.Minute
	// workTimeout bounds a request's verifiers and its wait for the log, and writeTimeout the whole answer.
	workTimeout   = 5 * time.Minute
	writeTimeout  = workTimeout + time.Minute
	idleTimeout   = 2 * time.Minute
	shutdownGrace = 10 * time.Second
)

// Config describes a server.
type Config struct {
	// Log is created if need be. Its anchors go in the folder LOG.anchors.
	Log string
	// KeyFile signs the anchors. If empty it is LOG.key, which is made on first use.
	KeyFile string
	// APIKey, if set, is demanded on every route. AdminKey, if set, is demanded for anchoring and opens the rest too.
	APIKey, AdminKey string
	Verifiers        replay.Verifiers
	// Logger hears of faults, whose details clients are not told. Nil discards them.
	Logger *log.Logger
}

// Server answers the routes of the evidence API.
type Server struct {
	config  Config
	store   *store
	anchors *anchors
	routes  *http.ServeMux
}

// Open verifies and indexes the log, and checks it against its anchors. Close the server afterwards.
func Open(ctx context.Context, config Config) (*Server, error) {
	config.Logger = cmp.Or(config.Logger, log.New(io.Discard, "", 0))
	s := &Server{config: config, store: newStore(chain.Log{Path: config.Log, SetAside: func(file string) {
		config.Logger.Printf("the last line of %s was torn, and is set aside in %s", config.Log, file)
	}})}
	// Appending nothing creates the log, and shows now whether it can be written.
	if _, err := s.store.log.Append(ctx); err != nil {
		return nil, err
	}
	var err error
	if s.anchors, err = lockAnchors(config.Log); err != nil {
		return nil, err
	}
	whole, err := s.store.sync(ctx)
	if err == nil {
		err = s.anchors.load(config, whole)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.routes = s.newRoutes()
	return s, nil
}

// Close lets another server open the log.
func (s *Server) Close() error { return s.anchors.lock.Close() }

// Listen binds an address. Without an API key, that must be a loopback one.
func Listen(address, apiKey string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give HOST:PORT, such as 127.0.0.1:8080", err)
	}
	if err := mayListen(resolved.IP, apiKey); err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	return net.ListenTCP("tcp", resolved)
}

// ErrNeedsKey is wrapped by Listen's refusal.
var ErrNeedsKey = errors.New("an address other than loopback needs an API key")

func mayListen(ip net.IP, apiKey string) error {
	if apiKey == "" && !ip.IsLoopback() {
		return ErrNeedsKey
	}
	return nil
}

// Serve answers until the context ends, and then lets the requests under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	requests, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	server := &http.Server{
		Handler: s, ErrorLog: s.config.Logger, BaseContext: func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// After the grace, requests are cancelled, and get a moment more to stop their verifiers.
	defer time.AfterFunc(shutdownGrace, abort).Stop()
	deadline, cancel := context.WithTimeout(context.Background(), shutdownGrace+2*time.Second)
	defer cancel()
	if server.Shutdown(deadline) != nil {
		return server.Close()
	}
	return nil
}
