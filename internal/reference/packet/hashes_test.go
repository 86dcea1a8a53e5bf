package packet

import (
	"flag"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
)

const someDigest = "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"

func TestHashManifestsAsPeopleHaveThem(t *testing.T) {
	for _, text := range []string{
		"HEX  a b\n", "HEX *a b", "UPPER  ./a b\r\n", "SHA256 (a b) = HEX\n", "SHA256(./a b)= HEX\r\n",
		"\uFEFF# made by hand\n\n \nHEX  a b\n\n", "\\HEX  a b\n",
	} {
		text = strings.NewReplacer("HEX", someDigest, "UPPER", strings.ToUpper(someDigest)).Replace(text)
		NewWithT(t).Expect(parseHashes([]byte(text))).To(Equal(hashes{"a b": someDigest}), text)
	}
}

func TestABadHashManifestIsRefusedByLine(t *testing.T) {
	for line, cause := range map[string]string{
		"garbage":                "is not a digest",
		someDigest[:63] + "z  b": "is not a digest",
		someDigest[:40] + "  b":  "has 40 digits",
		"HEX  ./a":               "already on line 1",
		"HEX  b/../c":            "holds ..",
		"HEX  /b":                "absolute",
		`\HEX  b\q`:              "unknown escape",
		"HEX  rerun-out/b":       "cannot be listed",
	} {
		_, err := parseHashes([]byte(strings.ReplaceAll("HEX  a\n"+line+"\n", "HEX", someDigest)))
		NewWithT(t).Expect(err).To(MatchError(MatchRegexp("line 2: .*" + cause)))
	}
	NewWithT(t).Expect(parseHashes([]byte("# nothing\n"))).Error().To(MatchError(ContainSubstring("lists no file")))
}

func TestAnyNameSurvivesTheHashManifest(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		NewWithT(t).Expect(flag.Set("rapid.seed", "1")).To(Succeed())
	}
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOfN(rapid.StringMatching(`[-a *#\\n\né()=]{1,6}`), rapid.Just(someDigest), 1, 5).Draw(t, "files")
		NewWithT(t).Expect(parseHashes(hashes(want).text())).To(Equal(hashes(want)))
	})
}

func TestBothToolsCheckWhatIsWritten(t *testing.T) {
	s := newSubject(t, t.TempDir())
	for _, name := range []string{"-", " lead", "trail ", "*star", `back\slash`, "line\nfeed", "#hash", "é"} {
		s.write(name, name)
	}
	s.Expect(Init(t.Context(), s.dir)).To(Succeed())
	s.Expect(s.do(Seal)).To(ContainSubstring("SEALED (10 files"))
	s.Expect(s.do(Rerun)).To(HaveSuffix("PASS\n"))
	for _, tool := range [][]string{{"sha256sum"}, {"shasum", "-a", "256"}} {
		t.Run(tool[0], func(t *testing.T) {
			if _, err := exec.LookPath(tool[0]); err != nil {
				t.Skip(err)
			}
			cmd := exec.Command(tool[0], append(tool[1:], "--strict", "-c", HashFile)...)
			cmd.Dir = s.dir
			out, err := cmd.CombinedOutput()
			if err != nil || strings.Count(string(out), ": OK\n") != 10 {
				t.Errorf("%v:\n%s", err, out)
			}
		})
	}
}
