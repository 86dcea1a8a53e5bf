package chain_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/evidencekit/evidencekit/internal/reference/api"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

// BenchmarkLog grows one log of records of about 500 bytes. At each size, verifying
// should take the same time per record, and an append or a proof the same time.
func BenchmarkLog(b *testing.B) {
	log := chain.Log{Path: file(b, "")}
	var drafts []chain.Draft
	for _, r := range honest(1000) {
		drafts = append(drafts, must(chain.NewDraft([]byte(r))))
	}
	var receipts []chain.Receipt
	held := 0
	for _, size := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for ; held < size; held += len(receipts) {
				receipts = must(log.Append(b.Context(), drafts[:min(len(drafts), size-held)]...))
			}
			b.Run("verify", func(b *testing.B) { benchmarkVerify(b, log.Path, size) })
			b.Run("proof", func(b *testing.B) { benchmarkProof(b, log.Path, receipts) })
			b.Run("append", func(b *testing.B) {
				before := must(os.Stat(log.Path)).Size()
				for b.Loop() {
					must(log.Append(b.Context(), drafts[0]))
				}
				must(0, os.Truncate(log.Path, before))
			})
		})
	}
}

func benchmarkVerify(b *testing.B, path string, size int) {
	bytes := must(os.Stat(path)).Size()
	peak := watchMemory()
	for b.Loop() {
		if report := verify(b, path); !report.OK || report.Records != int64(size) {
			b.Fatalf("%+v", report)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/record")
	b.ReportMetric(float64(bytes)/float64(size), "B/record")
	b.ReportMetric(peak(), "peak-MiB")
}

func benchmarkProof(b *testing.B, path string, receipts []chain.Receipt) {
	peak, start := watchMemory(), time.Now()
	server := must(api.Open(b.Context(), api.Config{Log: path}))
	defer func() { _ = server.Close() }()
	opening := time.Since(start)
	call := func(method, route string) {
		recorder := httptest.NewRecorder()
		if server.ServeHTTP(recorder, httptest.NewRequest(method, "http://127.0.0.1"+route, nil)); recorder.Code != http.StatusOK {
			b.Fatal(recorder.Body)
		}
	}
	call("POST", "/v1/anchor")
	for i := 0; b.Loop(); i++ {
		call("GET", "/v1/evidence/"+receipts[i%len(receipts)].Hash.Hex()+"/proof")
	}
	b.ReportMetric(opening.Seconds(), "start-s")
	b.ReportMetric(peak(), "peak-MiB")
}

// watchMemory samples what the runtime holds of the system's memory, until the peak is asked for.
func watchMemory() (peak func() float64) {
	debug.FreeOSMemory()
	stop, result := make(chan struct{}), make(chan float64)
	go func() {
		var most uint64
		for {
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			most = max(most, stats.Sys-stats.HeapReleased)
			select {
			case <-time.After(20 * time.Millisecond):
			case <-stop:
				result <- float64(most) / (1 << 20)
				return
			}
		}
	}()
	return func() float64 {
		close(stop)
		return <-result
	}
}
