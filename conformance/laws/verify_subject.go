package laws

import (
	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/canon"
)

func subjectLaws() []Law { return []Law{textAndBinary(), sealedModes()} }

func textAndBinary() Law {
	const file = "subject/data"
	text := func(content string) fixtures.Bundle { return fixtures.Episode().File("data", content) }
	binary := fixtures.Episode().Binary("data", "\x89PNG\r\n\x1a\n\x00\xff")
	return Law{
		ID: "subject.text-and-binary", Level: Core,
		Rule: "A file in binary_paths is hashed as it is. Any other must be UTF-8, and is hashed and read with CRLF and CR turned into LF.",
		Why:  "A checkout on Windows must not break a seal, and nothing but line ends may be forgiven.",
		Cases: []Case{
			closes("crlf", altered(lineEnds(notesFile, "\r\n"))),
			closes("lone-cr", altered(lineEnds(notesFile, "\r"))),
			closes("mixed-line-ends", text("a\r\r\nb\n\rc\r")),
			closes("cited-and-patched-as-crlf", altered(lineEnds("subject/docs/limits.md", "\r\n"), lineEnds("subject/service.conf", "\r\n"))),
			closes("crlf-across-every-buffer", text(longText("a\r\n"))),
			closes("characters-across-every-buffer", text(longText("€😀"))),
			closes("byte-order-mark-and-nul", text("\uFEFFa\x00b\u0085c\u2028d\n")),
			closes("binary", binary),
			closes("binary-that-looks-like-text", fixtures.Episode().Binary("data", "a\r\nb\r\n")),
			mismatch("binary-line-ends-changed", "closure", binary.Alter(fixtures.Replace(file, "\r\n", "\n"))),
			mismatch("text-sealed-with-its-crlf", "closure",
				text("a\r\n").Alter(fixtures.Set(snapshotFile, "/files/data", canon.Digest([]byte("a\r\n")))).Reseal(fixtures.Bindings)),
			mismatch("byte-order-mark-added", "closure", text("a\n").Alter(fixtures.Write(file, "\uFEFFa\n"))),
			mismatch("not-utf8", "closure", text("caf\xe9\n")),
			mismatch("not-utf8-at-the-very-end", "closure", text(longText("a\n")+"\xe2\x82")),
			mismatch("not-utf8-with-a-lossy-digest", "closure", text("caf\uFFFD\n").Alter(fixtures.Replace(file, "\uFFFD", "\xe9"))),
		},
	}
}

func sealedModes() Law {
	changed := func(name string, sealed, found uint32) Case {
		return mismatch(name, "closure", fixtures.Episode().Mode("NOTES", sealed).Alter(fixtures.Chmod(notesFile, found)))
	}
	special := exercises("special-modes")
	return Law{
		ID: "subject.modes", Level: Core,
		Rule: "A sealed mode must equal the one on disk, set-id and sticky bits included. An unlisted one is not checked.",
		Why:  "Whether a script runs, and as whom, is part of the subject.",
		Cases: []Case{
			closes("sealed", fixtures.Episode().Mode("NOTES", 0o755).Mode("service.conf", 0o600).Mode("docs/limits.md", 0o444)),
			closes("sealed-set-uid", fixtures.Episode().Mode("NOTES", 0o4644)).needing(special),
			closes("unlisted", fixtures.Episode().Mode("service.conf", 0o644).Alter(fixtures.Chmod(notesFile, 0o755))),
			closes("of-other-members", altered(fixtures.Chmod(receiptFile, 0o400), fixtures.Chmod(patchFile, 0o755))),
			changed("executable-lost", 0o755, 0o644),
			changed("executable-gained", 0o644, 0o744),
			changed("group-may-write", 0o644, 0o664),
			changed("last-bit", 0o755, 0o754),
			mismatch("last-nested-binary-file", "closure",
				fixtures.Episode().Mode("NOTES", 0o644).Binary("z/tool", "\x7fELF").Mode("z/tool", 0o755).Alter(fixtures.Chmod("subject/z/tool", 0o644))),
			changed("set-uid", 0o644, 0o4644).needing(special),
			changed("set-gid", 0o644, 0o2644).needing(special),
			changed("sticky", 0o644, 0o1644).needing(special),
		},
	}
}
