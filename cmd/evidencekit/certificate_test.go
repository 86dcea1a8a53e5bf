package main

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/evidencekit/evidencekit/internal/certify"
)

func TestACertificateCannotChooseTheServer(t *testing.T) {
	g, recorded := NewWithT(t), filepath.Join(t.TempDir(), "settings.toml")
	g.Expect(os.WriteFile(recorded, []byte("seed = 7\n[api]\nurl = 'http://127.0.0.1:1'\nallow_anchor = true\n"), 0o644)).To(Succeed())
	flags := newCertificateProof().Flags
	g.Expect(flags.Set.Set("config", recorded)).To(Succeed())
	g.Expect(flags.Settings("", nil)).To(And(HaveField("Seed", int64(7)), HaveField("API", certify.APISettings{})))
	g.Expect(flags.Set.Set("url", "http://127.0.0.1:2")).To(Succeed())
	g.Expect(flags.Settings("", nil)).To(HaveField("API", certify.APISettings{URL: "http://127.0.0.1:2"}))
}
