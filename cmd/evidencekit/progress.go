package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// plainInterval spaces the progress lines of a log.
const plainInterval = 5 * time.Second

// progress draws a bar on a terminal's stderr, and prints a plain line now and then elsewhere.
type progress struct {
	bar                 *progressbar.ProgressBar
	unit                string
	total, done, failed int
	printed             time.Time
}

// newProgress takes a negative total for one that is not known.
func newProgress(total int, unit string) *progress {
	p := &progress{unit: unit, total: total, printed: time.Now()}
	if isTerminal(os.Stderr) {
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(unit),
			progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetSpinnerChangeInterval(0))
	}
	return p
}

func (p *progress) step(failed bool) {
	if p.done++; failed {
		p.failed++
	}
	switch {
	case p.bar != nil:
		if failed {
			p.bar.Describe(fmt.Sprintf("%s, %d failed", p.unit, p.failed))
		}
		_ = p.bar.Add(1)
	case time.Since(p.printed) >= plainInterval:
		of := ""
		if p.printed = time.Now(); p.total >= 0 {
			of = fmt.Sprint(" of ", p.total)
		}
		fmt.Fprintf(os.Stderr, "%d%s %s, %d failed\n", p.done, of, p.unit, p.failed)
	}
}

// clear makes room for a line of output; the next step draws the bar again.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

func (p *progress) finish() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func colourful(f *os.File) bool { return isTerminal(f) && os.Getenv("NO_COLOR") == "" }
