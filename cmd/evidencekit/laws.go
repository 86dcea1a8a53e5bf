package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/conformance/laws"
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
		Short: "List the laws, or show one with its cases",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			list := listLaws()
			if len(args) == 1 {
				list = slices.DeleteFunc(list, func(law listedLaw) bool { return law.ID != args[0] && !slices.Contains(law.Cases, args[0]) })
				if len(list) == 0 {
					return fmt.Errorf("there is no law or case %q; `evidencekit laws` lists the laws", args[0])
				}
			}
			w := cmd.OutOrStdout()
			switch {
			case asJSON:
				return writeIndented(w, list)
			case len(args) == 1:
				list[0].show(w)
			default:
				for _, law := range list {
					fmt.Fprintf(w, "%s (%s, %s, %d cases)\n    %s\n", law.ID, law.Suite, law.Level, len(law.Cases), law.Rule)
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON list")
	return cmd
}

func listLaws() []listedLaw {
	var list []listedLaw
	for _, law := range laws.All() {
		listed := listedLaw{law.ID, law.Suite, law.Level, law.Rule, law.Why, law.Origin, nil}
		for _, c := range law.Cases {
			listed.Cases = append(listed.Cases, c.ID)
		}
		list = append(list, listed)
	}
	return list
}

func (law listedLaw) show(w io.Writer) {
	fmt.Fprintf(w, "%s (%s, %s)\n\nRule: %s\nWhy:  %s\n", law.ID, law.Suite, law.Level, law.Rule, law.Why)
	if len(law.Origin) > 0 {
		fmt.Fprintf(w, "\nFrom the published battery:\n  %s\n", strings.Join(law.Origin, "\n  "))
	}
	fmt.Fprintf(w, "\nCases:\n  %s\n", strings.Join(law.Cases, "\n  "))
}

func writeIndented[T any](w io.Writer, value T) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), value, json.Deterministic(true))
}
