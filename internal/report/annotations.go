package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
)

// Annotate prints GitHub Actions' workflow commands: an error for each broken law, then the verdict.
func Annotate(w io.Writer, r *certify.Report) {
	for _, cases := range byLaw(r.Cases) {
		if failed := having(cases, laws.Fail); len(failed) > 0 {
			annotate(w, "error", fmt.Sprintf("%s: %d of %d cases failed", cases[0].Law, len(failed), len(cases)), explain(failed[0]))
		}
	}
	for _, stale := range r.Verdict.Stale {
		annotate(w, "error", "Stale known failure", stale)
	}
	kind, overall := "warning", Overall(r.Verdict)
	if overall == certify.Conformant {
		kind = "notice"
	}
	annotate(w, kind, "evidencekit: "+words(overall), strings.Join(append([]string{r.Verdict.Summary}, r.Verdict.Notes...), "\n"))
}

// annotate keeps everything on one line, since the runner obeys each line that starts with "::".
func annotate(w io.Writer, kind, title, message string) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	title = strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data.Replace(title))
	fmt.Fprintf(w, "::%s title=%s::%s\n", kind, title, certify.Printable(data.Replace(strings.TrimRight(message, "\n"))))
}
