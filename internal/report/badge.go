package report

import (
	"bytes"
	"fmt"
	"html"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
)

// Badge draws a row for each suite, with the verdict on each of its levels.
// Its bytes are part of the certificate's format: a rerun draws it again and compares.
func Badge(v certify.Verdict) []byte {
	const rowHeight, rowGap, letter, padding = 20, 3, 7, 8
	colours := map[certify.Conformance]string{certify.Conformant: "#1a7f37", certify.NotConformant: "#cf222e", certify.Incomplete: "#9a6700", certify.NotRun: "#6e7781"}
	rows := runs(v.Levels, func(l certify.Level) laws.Suite { return l.Suite })
	var shapes bytes.Buffer
	var x, width int
	cell := func(row int, colour, text string) {
		y, span := row*(rowHeight+rowGap), letter*len(text)-len(text)/3
		fmt.Fprintf(&shapes, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/><text x="%d" y="%d" textLength="%d">%s</text>`+"\n",
			x, y, span+2*padding, rowHeight, colour, x+padding, y+14, span, html.EscapeString(text))
		x += span + 2*padding + 1
		width = max(width, x-1)
	}
	for row, levels := range rows {
		x = 0
		cell(row, "#424a53", fmt.Sprintf("evidencekit %-7s", levels[0].Suite))
		for _, l := range levels {
			cell(row, colours[l.Result], fmt.Sprintf("%s: %s", l.Level, words(l.Result)))
		}
		if row == 0 && len(v.Notes) > 0 {
			cell(row, colours[certify.NotRun], "see notes")
		}
	}
	title := html.EscapeString(strings.Join(append([]string{v.Summary}, v.Notes...), "; "))
	title = strings.NewReplacer("\uFFFE", "\uFFFD", "\uFFFF", "\uFFFD").Replace(certify.Printable(title))
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" role="img" xml:space="preserve">
<title>%s</title>
<g fill="#fff" font-family="Menlo,Consolas,DejaVu Sans Mono,monospace" font-size="11">
%s</g>
</svg>
`, width, max(0, len(rows)*(rowHeight+rowGap)-rowGap), title, &shapes)
}
