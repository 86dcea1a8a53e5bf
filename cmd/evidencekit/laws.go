package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
)

type listedLaw struct {
	ID     string     `json:"id"`
	Suite  laws.Suite `json:"suite"`
	Level  laws.Level `json:"level"`
	Rule   string     `json:"rule"`
	Why    string     `json:"why"`
	Origin []string   `json:"origin"`
	Cases  []string   `json:"cases"`
}

func lawsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "laws [ID]",
		Short: "List the laws, or show one law or case",
		Long:  "List the laws. With the id of a law or a case, show that one; with a glob, list those that match.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id := append(args, "*")[0]
			found := slices.DeleteFunc(laws.All(), func(law laws.Law) bool { return !certify.Matches(id, law) })
			switch w := cmd.OutOrStdout(); {
			case len(found) == 0:
				return fmt.Errorf("there is no law or case %q; `evidencekit laws` lists the laws", id)
			case asJSON:
				return writeIndented(w, listLaws(found))
			case !strings.ContainsAny(id, "*?"):
				showLaw(w, found[0], id)
			default:
				for _, law := range found {
					fmt.Fprintf(w, "%s (%s, %s, cases: %d)\n    %s\n", law.ID, law.Suite, law.Level, len(law.Cases), law.Rule)
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON list")
	return cmd
}

func listLaws(all []laws.Law) []listedLaw {
	var list []listedLaw
	for _, law := range all {
		listed := listedLaw{law.ID, law.Suite, law.Level, law.Rule, law.Why, law.Origin, nil}
		for _, c := range law.Cases {
			listed.Cases = append(listed.Cases, c.ID)
		}
		list = append(list, listed)
	}
	return list
}

// showLaw lists the law's cases or, if id names one, tells what that one does.
func showLaw(w io.Writer, law laws.Law, id string) {
	fmt.Fprintf(w, "%s (%s, %s)\n\nRule: %s\nWhy:  %s\n", law.ID, law.Suite, law.Level, law.Rule, law.Why)
	if len(law.Origin) > 0 {
		fmt.Fprintf(w, "\nFrom the published battery:\n  %s\n", strings.Join(law.Origin, "\n  "))
	}
	fmt.Fprintln(w)
	for _, c := range law.Cases {
		if id == law.ID || id == c.ID {
			fmt.Fprintln(w, c.ID)
		}
		if id != c.ID {
			continue
		}
		if v, err := laws.NewRunner(adapter.Implementation{}, laws.Options{}).Export(c, io.Discard); err == nil {
			fmt.Fprintf(w, "  Fixture:\n    %s\n  Accepted outcomes: %s\n", strings.Join(v.Done, "\n    "), strings.Trim(fmt.Sprint(v.Outcomes), "[]"))
			if len(v.Checks) > 0 {
				fmt.Fprintf(w, "  A mismatch must mark one of these checks as failed: %s\n", strings.Join(v.Checks, " "))
			}
		}
	}
}

func writeIndented[T any](w io.Writer, value T) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), value, json.Deterministic(true))
}
