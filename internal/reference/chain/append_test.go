package chain_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/evidencekit/evidencekit/fixtures/chains"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
	"github.com/evidencekit/evidencekit/matchers/chainmatch"
)

const writerVariable = "CHAIN_TEST_WRITER"

// TestMain makes the test binary a writer that appends, and acknowledges, until it is killed.
func TestMain(m *testing.M) {
	for path := os.Getenv(writerVariable); path != ""; {
		long := must(chain.NewDraft([]byte(honest(1)[0].Without("/id").With("/input/completions/0", strings.Repeat("x", 40_000)))))
		for _, receipt := range must(chain.Log{Path: path}.Append(context.Background(), long, draft(), long)) {
			fmt.Println(receipt.Hash)
		}
	}
	m.Run()
}

func draft() chain.Draft { return must(chain.NewDraft([]byte(honest(1)[0].Without("/id")))) }

func content(path string) string { return string(must(os.ReadFile(path))) }

func TestKilledWritersLoseNoAcknowledgedRecord(t *testing.T) {
	var (
		g, path      = NewWithT(t), file(t, "")
		acknowledged [4][]string
		writers      sync.WaitGroup
	)
	for w := range acknowledged {
		writers.Go(func() {
			for round := range 3 {
				writer := exec.Command(must(os.Executable()))
				writer.Env, writer.Stderr = append(os.Environ(), writerVariable+"="+path), os.Stderr
				lines := bufio.NewScanner(must(writer.StdoutPipe()))
				must(0, writer.Start())
				for n := 0; lines.Scan(); n++ {
					if acknowledged[w] = append(acknowledged[w], lines.Text()); n == w+round {
						_ = writer.Process.Kill()
					}
				}
				_ = writer.Wait()
			}
		})
	}
	writers.Wait()
	must(chain.Log{Path: path}.Append(t.Context(), draft()))
	held := map[string]bool{}
	g.Expect(chain.Verify(t.Context(), path, chain.Options{Visit: func(r *chain.Record) error {
		held[r.Hash.String()] = true
		return nil
	}}).Err()).To(Succeed())
	for _, hashes := range acknowledged {
		g.Expect(len(hashes)).To(BeNumerically(">=", 3))
		g.Expect(hashes).To(HaveEach(BeKeyOf(held)))
	}
}

func TestAWriteCutAnywhereIsSetAside(t *testing.T) {
	sealed := honest(2).Seal()
	for whole, before := range []string{"", sealed[:1].Lines()} {
		last := string(sealed[whole])
		for _, torn := range []string{last[:1], last[:len(last)/2], last[:len(last)-1], "\x00\x00\x00", string(forged(sealed[whole]).With("/score", 0.5))} {
			g, path, aside := NewWithT(t), file(t, before+torn), ""
			report := verify(t, path)
			g.Expect(report.Outcome).To(Equal(chain.Unavailable))
			g.Expect(report.Err()).To(MatchError(MatchRegexp(`log.jsonl:%d: .*torn`, whole+1)))

			must(0, os.WriteFile(path+".torn-1", []byte("earlier"), 0o644))
			must(chain.Log{Path: path, SetAside: func(file string) { aside = file }}.Append(t.Context(), draft()))
			g.Expect([]string{aside, content(aside), content(path + ".torn-1")}).To(HaveExactElements(path+".torn-2", torn, "earlier"))
			g.Expect(content(path)).To(And(HavePrefix(before), chainmatch.BeAValidChain()))
			g.Expect(verify(t, path).Records).To(BeEquivalentTo(whole + 1))
		}
	}
}

func TestALogGrowsHoweverItWasSaved(t *testing.T) {
	for n := range 3 {
		lines := honest(n).Seal().Lines()
		for _, saved := range []string{crlf(lines), "\uFEFF" + lines, "\uFEFF" + strings.TrimSpace(lines), lines + "\n\n  ", strings.TrimSuffix(crlf(lines), "\n")} {
			g, log := NewWithT(t), chain.Log{Path: file(t, saved)}
			var (
				cursor chain.Cursor
				seen   []*chain.Record
			)
			follow := func() error {
				return log.Follow(t.Context(), &cursor, func(r *chain.Record) { seen = append(seen, r) })
			}
			g.Expect(follow()).To(Succeed())
			must(log.Append(t.Context(), draft()))
			g.Expect(content(log.Path)).To(And(HavePrefix(saved), chainmatch.BeAValidChain()))
			g.Expect(follow()).To(Succeed())
			g.Expect(seen).To(HaveLen(n + 1))
			for _, r := range seen {
				g.Expect(log.Read(r.Span, r.Hash)).To(HaveField("ID", r.ID))
			}
		}
	}
}

func TestWhatIsNoLogIsLeftAlone(t *testing.T) {
	sealed := honest(3).Seal()
	for _, text := range []string{
		sealed.Array(), strings.TrimSpace(sealed.Array()), "[]", "a shopping list", utf16(sealed.Lines()), strings.ReplaceAll(sealed.Lines(), "\n", "\r"),
		"{\n  \"name\": \"a config file\"\n}", sealed.Edit(2, forged).Lines(), sealed.Edit(2, forged).Lines() + `{"torn`,
	} {
		path := file(t, text)
		if _, err := (chain.Log{Path: path}).Append(t.Context(), draft()); err == nil || content(path) != text {
			t.Errorf("got %v, and %.200q became %.200q", err, text, content(path))
		}
	}
}

func TestAFailedAppendAddsNothing(t *testing.T) {
	g, before := NewWithT(t), honest(1).Seal().Lines()
	path := file(t, before)
	// Enough comes before the bad draft for some of it to reach the file.
	_, err := chain.Log{Path: path}.Append(t.Context(), append(slices.Repeat([]chain.Draft{draft()}, 500), chain.Draft{})...)
	g.Expect(err).To(HaveOccurred())
	g.Expect(content(path)).To(Equal(before))
}

func TestAnAppendReadsOnlyTheEnd(t *testing.T) {
	g, sealed := NewWithT(t), honest(50).Seal()
	path := file(t, sealed.Edit(2, forged).Lines())
	must(chain.Log{Path: path}.Append(t.Context(), draft()))
	g.Expect(must(chains.Parse([]byte(content(path))))[50].Text("/parent_hash")).To(Equal(sealed[49].Hash()))
}

func TestAMissingIDAndTimestampAreFilledIn(t *testing.T) {
	g, record, null := NewWithT(t), honest(1)[0], chains.Raw("null")
	path := file(t, "")
	receipts := must(chain.Log{Path: path}.Append(t.Context(),
		must(chain.NewDraft([]byte(record.Without("/id").Without("/timestamp")))),
		must(chain.NewDraft([]byte(record.With("/id", null).With("/timestamp", null).With("/parent_hash", null).With("/content_hash", null))))))
	g.Expect(verify(t, path).Head).To(Equal(receipts[1].Hash))
	for i, r := range must(chains.Parse([]byte(content(path)))) {
		g.Expect(r.ID()).To(And(Equal(receipts[i].ID), MatchRegexp(`^ev_\w{26}$`), Not(Equal(receipts[1-i].ID))))
		g.Expect(time.Parse(time.RFC3339, r.Text("/timestamp"))).To(BeTemporally("~", time.Now(), time.Hour))
	}
}
