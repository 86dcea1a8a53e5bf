package laws

import "github.com/evidencekit/evidencekit/fixtures"

func openLaws() []Law {
	unopenable := []Case{
		refused("malformed-manifest", altered(fixtures.Write(manifestFile, `{"episode_bundle_version": `))),
		refused("empty-manifest", altered(fixtures.Write(manifestFile, ""))),
		refused("malformed-receipt", altered(fixtures.Write(receiptFile, "{not json}"))),
		refused("empty-task", altered(fixtures.Write(taskFile, ""))),
		refused("unknown-episode-version", sealedWith(fixtures.Set(receiptFile, "/episode_version", "traaviis.episode.v2"))),
	}
	for _, m := range recordMembers() {
		unopenable = append(unopenable, refused("no-"+m.name, altered(fixtures.Remove(m.file))))
	}
	return []Law{{
		ID: "open.no-bundle", Level: Core,
		Rule: "No directory, no manifest or an unknown bundle version is unavailable.",
		Why:  "Mismatch accuses somebody of forgery. A wrong path or a newer format is no evidence of that.",
		Cases: []Case{
			unavailable("no-directory", fixtures.Episode()).at("../absent"),
			unavailable("a-file", altered(fixtures.Write("../file", "text\n"))).at("../file"),
			unavailable("empty-directory", altered(fixtures.Mkdir("../empty"))).at("../empty"),
			unavailable("no-manifest", altered(fixtures.Remove(manifestFile))),
			unavailable("next-version", altered(fixtures.Set(manifestFile, "/episode_bundle_version", "traaviis.episode-bundle.v2"))),
			unavailable("longer-version", altered(fixtures.Set(manifestFile, "/episode_bundle_version", "traaviis.episode-bundle.v10"))),
		},
	}, {
		ID: "open.records", Level: Core,
		Rule:  "A bundle whose manifest, records or subject cannot be opened is refused.",
		Why:   "What was not read was not checked, so it must not close, and a crash is no answer.",
		Cases: unopenable,
	}}
}
