package chain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
)

// Outcome is the answer to whether a chain holds.
type Outcome string

// The outcomes.
const (
	Closed      Outcome = "closed"
	Mismatch    Outcome = "mismatch"
	Unavailable Outcome = "unavailable"
)

// Report is what `chain verify --json` prints.
type Report struct {
	OK      bool    `json:"ok"`
	Outcome Outcome `json:"outcome"`
	// Records counts those that verified, and Head is the last of them.
	Records int64 `json:"records"`
	Head    Hash  `json:"head,omitzero"`
	// Anchored says that the chain holds against a checkpoint, which covers AnchoredRecords.
	Anchored        bool   `json:"anchored"`
	AnchoredRecords int64  `json:"anchored_records"`
	Broken          *Place `json:"broken,omitzero"`
	Detail          string `json:"detail,omitzero"`
}

// Err is nil for a closed chain, and otherwise says what is wrong and where.
func (r Report) Err() error {
	switch {
	case r.OK:
		return nil
	case r.Broken != nil:
		return fmt.Errorf("%s: %s", r.Broken, r.Detail)
	}
	return errors.New(r.Detail)
}

// Options tune Verify. The zero value checks the records and their links.
type Options struct {
	// Checkpoint, if set, is one that the chain must hold against.
	Checkpoint *Checkpoint
	// Visit sees each record in order once it has verified; a later one may still
	// be broken. Its error ends the walk as unavailable.
	Visit func(*Record) error
	Parts Parts
}

// Verify checks the chain in a JSON Lines file, a file with one JSON array, or a
// directory with one .json file per record.
func Verify(ctx context.Context, path string, options Options) Report {
	var (
		report Report
		tree   frontier
	)
	checkpoint := options.Checkpoint
	err := options.Parts.walkPath(ctx, path, func(r *Record) error {
		report.Records, report.Head = report.Records+1, r.Hash
		if checkpoint != nil && report.Records <= checkpoint.Size {
			tree.add(r.Hash[:])
		}
		if options.Visit != nil {
			return options.Visit(r)
		}
		return nil
	})
	broken, isBroken := errors.AsType[*brokenRecord](err)
	report.Outcome = Mismatch
	switch {
	case isBroken && broken.torn:
		report.Outcome, report.Broken = Unavailable, &broken.place
		report.Detail = fmt.Sprintf("the last line is torn, and the next append will set it aside: it has no line feed and does not verify (%v)", broken.cause)
	case isBroken:
		report.Broken, report.Detail = &broken.place, broken.cause.Error()
	case err != nil:
		report.Outcome, report.Detail = Unavailable, err.Error()
	case report.Records == 0:
		report.Outcome, report.Detail = Unavailable, path+" holds no records"
	case checkpoint == nil:
		report.OK, report.Outcome = true, Closed
	case report.Records < checkpoint.Size:
		report.Detail = fmt.Sprintf("the checkpoint covers %d records, but %s ends after %d: its tail was cut", checkpoint.Size, path, report.Records)
	case tree.root() != checkpoint.Root:
		report.Detail = fmt.Sprintf("the first %d records of %s do not give the checkpoint's root: it was rewritten, or is another chain", checkpoint.Size, path)
	default:
		report.OK, report.Outcome, report.Anchored, report.AnchoredRecords = true, Closed, true, checkpoint.Size
	}
	return report
}

type brokenRecord struct {
	place Place
	cause error
	torn  bool
}

func (b *brokenRecord) Error() string { return fmt.Sprintf("%s: %v", b.place, b.cause) }

func (p Parts) walkPath(ctx context.Context, path string, visit func(*Record) error) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return p.walk(ctx, directory(ctx, path), Hash{}, visit)
	}
	file, size, err := openSettled(ctx, path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return p.walk(ctx, entries(io.LimitReader(file, size), path), Hash{}, visit)
}

const (
	batchBytes   = 128 << 10
	batchEntries = 512
	// maxParsers also bounds memory: each holds one batch.
	maxParsers = 8
)

// batch is a run of entries that one goroutine parses.
type batch struct {
	entries []entry
	records []Record
	// err is the failure to read that followed the entries.
	err    error
	parsed chan struct{}
}

// walk hashes records side by side, then checks their links and visits them in order.
func (p Parts) walk(ctx context.Context, from source, previous Hash, visit func(*Record) error) error {
	reading, stop := context.WithCancel(ctx)
	batches := make(chan *batch, min(runtime.GOMAXPROCS(0)+1, maxParsers))
	go p.read(reading, from, batches)
	defer func() {
		stop()
		for b := range batches {
			<-b.parsed
		}
	}()
	for b := range batches {
		<-b.parsed
		for i := range b.records {
			r, e := &b.records[i], &b.entries[i]
			if e.fault == nil {
				e.fault = p.link(r, previous)
			}
			if e.fault != nil {
				return &brokenRecord{r.Place, e.fault, e.open}
			}
			if err := visit(r); err != nil {
				return err
			}
			previous = r.Hash
		}
		if b.err != nil {
			return b.err
		}
	}
	return ctx.Err()
}

func (p Parts) read(ctx context.Context, from source, batches chan<- *batch) {
	defer close(batches)
	b, size := &batch{}, 0
	send := func() {
		b.parsed = make(chan struct{})
		batches <- b
		go p.parseBatch(b)
		b, size = &batch{entries: make([]entry, 0, len(b.entries))}, 0
	}
	for e, err := range from {
		if b.err = err; err != nil || ctx.Err() != nil {
			break
		}
		b.entries, size = append(b.entries, e), size+len(e.raw)
		if size >= batchBytes || len(b.entries) >= batchEntries {
			send()
		}
	}
	send()
}

func (p Parts) parseBatch(b *batch) {
	defer close(b.parsed)
	b.records = make([]Record, len(b.entries))
	for i := range b.entries {
		r, e := &b.records[i], &b.entries[i]
		r.Place, r.Span = e.place, e.span
		if e.fault == nil {
			e.fault = p.parse(e.raw, r)
		} else {
			r.ID = label(e.raw)
		}
		e.raw = nil
	}
}
