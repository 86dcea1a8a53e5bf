version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, ginkgolinter, misspell, nolintlint, revive, unconvert, usetesting]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    misspell:
      ignore-rules: [cancelled]
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: error-strings
        - name: indent-error-flow
        - name: var-naming
    depguard:
      rules:
        reference-stays-behind-the-adapters:
          files: ["$all", "!$test", "!**/cmd/**", "!**/internal/reference/**", "!**/internal/mutants/**"]
          deny:
            - pkg: github.com/evidencekit/evidencekit/internal/reference
              desc: a case declares its answer and never asks the reference
        reference-knows-no-cases:
          files: ["**/internal/reference/**", "!$test"]
          deny:
            - pkg: github.com/evidencekit/evidencekit/fixtures
              desc: the reference and the cases must not share their mistakes
            - pkg: github.com/evidencekit/evidencekit/conformance/laws
              desc: the reference and the cases must not share their mistakes
        mutants-are-not-shipped:
          files: ["$all", "!$test", "!**/internal/mutants/**"]
          deny:
            - pkg: github.com/evidencekit/evidencekit/internal/mutants
              desc: the binary holds no mutant
        ginkgo-only-in-conformance:
          files: ["$all", "!$test", "!**/conformance/*.go"]
          deny:
            - pkg: github.com/onsi/ginkgo
              desc: linked into a binary, Ginkgo adds global flags and keeps SIGTERM
        matchers-stand-alone:
          files: ["**/matchers/**"]
          deny:
            - pkg: github.com/evidencekit/evidencekit
              desc: the folder is copied out as it is
            - pkg: github.com/onsi/ginkgo
              desc: matchers need Gomega alone
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
