package certificate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/proc"
	"github.com/evidencekit/evidencekit/internal/report"
)

// disagreementsShown bounds a failure's details; the statuses file has every case.
const disagreementsShown = 10

// Rerun runs a certificate's cases again, perhaps on another host.
type Rerun struct {
	// Flags and Command are laid over the recorded settings.
	Flags   *certify.Flags
	Command []string
	// Artifacts, if any, are where the recorded ones are now, in their order.
	Artifacts []string
	// OtherExecutable lets the executable's digest differ, as an interpreter's does from host to host.
	OtherExecutable bool

	Reference certify.Reference
	// Progress is given the number of cases, and returns what is called after each and after all.
	Progress func(total int) (step func(certify.CaseResult), finish func())
}

// Prove fails unless the digests and the statuses come out as recorded.
// Its last remark is the conformance verdict.
func (o Rerun) Prove(ctx context.Context, dir string) (remarks []string, err error) {
	r, err := read(dir)
	if err == nil {
		err = r.checkVerdict()
	}
	if err != nil {
		return nil, err
	}
	settings, err := o.settings(r)
	if err != nil {
		return nil, err
	}
	target, err := settings.Target(o.Reference)
	if err != nil {
		return nil, err
	}
	defer target.Stop()
	run, err := certify.NewRun(settings, target)
	if err != nil {
		return nil, err
	}
	// Nothing is executed until it is known to be what was certified.
	if remarks, err = o.identify(r, run); err != nil {
		return nil, err
	}
	items := byID(run.Plan.Catalogue)
	run.Plan.Items, run.Known = nil, nil
	for _, c := range r.report.Cases {
		run.Plan.Items = append(run.Plan.Items, items[c.ID])
	}
	step, finish := o.Progress(len(run.Plan.Items))
	now, err := run.Execute(ctx, step)
	finish()
	if err != nil {
		return nil, err
	}
	apart, disagreements := compare(r.report.Cases, now.Cases)
	if !slices.Equal(now.Verdict.Notes, r.report.Verdict.Notes) || !maps.Equal(now.Implementation.Strings, r.report.Implementation.Strings) {
		disagreements = append(disagreements, fmt.Sprintf("the notes or the declared strings are not the recorded ones: they are %q and %q", now.Verdict.Notes, now.Implementation.Strings))
	}
	if err := cmp.Or(writeStatuses(dir, now.Cases), failure(disagreements)); err != nil {
		return nil, err
	}
	remarks = slices.Concat(remarks, apart, r.addedSince(run.Plan.Catalogue))
	for _, note := range r.report.Verdict.Notes {
		remarks = append(remarks, "note: "+note)
	}
	// The statuses agree, and this verdict was derived from them above.
	verdict := r.report.Verdict
	var lacking []string
	for _, level := range verdict.Levels {
		lacking = append(lacking, level.Lacking...)
	}
	if slices.Sort(lacking); len(lacking) > 0 {
		remarks = append(remarks, "not covered by the verdict: "+strings.Join(slices.Compact(lacking), ", "))
	}
	return append(remarks, fmt.Sprintf("CONFORMANCE: %s (%s)", report.Overall(verdict), verdict.Summary)), nil
}

func (o Rerun) settings(r *record) (certify.Settings, error) {
	if err := o.Flags.Set.Set("config", filepath.Join(r.dir, SettingsFile)); err != nil {
		return certify.Settings{}, err
	}
	s, err := o.Flags.Settings("", o.Command)
	if s.Dir = ""; len(o.Command) == 0 {
		s.Dir = r.directory()
	}
	// A packet's folder starts where it was named: here for a flag, and otherwise where the run was made.
	if start := r.directory(); s.Packet.Dir != "" && err == nil {
		if o.Flags.Set.Changed("packet") {
			start = ""
		}
		s.Packet.Dir, err = filepath.Abs(from(start, s.Packet.Dir))
	}
	return s, err
}

// directory is where the run was made, or the working directory on a host that lacks that folder.
func (r *record) directory() string {
	if info, err := os.Stat(r.subject.Directory); err == nil && info.IsDir() {
		return r.subject.Directory
	}
	return ""
}

func (o Rerun) identify(r *record, run *certify.Run) (remarks []string, err error) {
	artifacts := o.Artifacts
	if len(artifacts) == 0 {
		artifacts = r.subject.artifactPaths(r.directory())
	}
	if len(artifacts) != len(r.subject.Artifacts) {
		return nil, fmt.Errorf("give --artifact once for each of the %d recorded, in their order", len(r.subject.Artifacts))
	}
	if len(o.Command) == 0 && run.Target.Builtin != r.report.Implementation.Builtin {
		return nil, errors.New("the settings do not name the implementation that was certified; for a server, give its --url")
	}
	now, err := Identify(run, artifacts)
	if err != nil {
		return nil, err
	}
	if len(o.Command) > 0 {
		remarks = append(remarks, "ran "+proc.Quote(o.Command...)+" in place of the recorded command")
	}
	if was, is := r.settings.API.URL, run.Settings.API.URL; run.Target.API != nil && was != is {
		remarks = append(remarks, fmt.Sprintf("asked %s in place of the recorded server, %s", is, was))
	}
	if run.Target.Packet != nil && o.Flags.Set.Changed("packet") {
		remarks = append(remarks, "audited "+run.Settings.Packet.Dir+" in place of the recorded packet")
	}
	if o.OtherExecutable {
		now.Executable = r.subject.Executable
		remarks = append(remarks, "not compared: the executable's digest (--other-executable)")
	}
	return remarks, failure(r.subject.differences(now))
}

// ofTheHost tells the capabilities that may differ between two honest runs. Every other
// is the implementation's or follows from the recorded settings, so it must come out the same.
func ofTheHost(capability string) bool {
	return slices.Contains([]string{
		"devices", "sockets", "special-modes", "exact-names", "strace", "fault-injection",
		// These follow from how the reader names the command, and from the reader's keys and flags.
		"any-directory", "api-keys", "api-anchoring",
	}, capability)
}

// compare sets apart the cases that only one of the two hosts could run. It marks the excused failures in now.
func compare(recorded, now []certify.CaseResult) (apart, disagreements []string) {
	before := map[string]certify.CaseResult{}
	for _, c := range recorded {
		before[c.ID] = c
	}
	optionalSkip := func(c certify.CaseResult) bool { return c.Status == laws.Skip && len(c.Capabilities) > 0 }
	hostSkip := func(c certify.CaseResult) bool { return optionalSkip(c) && ofTheHost(c.Capabilities[0]) }
	counts := map[string]int{}
	for i, is := range now {
		was, ok := before[is.ID]
		if is.Status == laws.Fail && was.Status == certify.KnownFailure {
			is.Status, now[i].Status = certify.KnownFailure, certify.KnownFailure
		}
		switch {
		case !ok:
			disagreements = append(disagreements, fmt.Sprintf("%s, without which nothing runs, gives %s: %s", is.ID, is.Status, is.Message))
		case was.Status == is.Status && slices.Equal(was.Capabilities, is.Capabilities):
		case hostSkip(is) && (was.Status != laws.Skip || optionalSkip(was)), hostSkip(was) && optionalSkip(is):
			counts[fmt.Sprintf("not rerun, for want of %s (%s)", is.Capabilities[0], is.Message)]++
		case was.Status == is.Status:
			disagreements = append(disagreements, fmt.Sprintf("%s is recorded with the capabilities %q, and has %q", is.ID, was.Capabilities, is.Capabilities))
		case hostSkip(was) && is.Status == laws.Pass:
			counts["passed here, and recorded as skipped for want of "+was.Capabilities[0]]++
		default:
			disagreements = append(disagreements, strings.TrimSpace(fmt.Sprintf("%s is recorded as %s, and gives %s\n%s", is.ID, was.Status, is.Status, is.Message)))
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		apart = append(apart, fmt.Sprintf("%s: %d of the cases", reason, counts[reason]))
	}
	if !slices.ContainsFunc(now, func(c certify.CaseResult) bool { return c.Status != laws.Skip }) {
		disagreements = append(disagreements, "no recorded case could run here")
	}
	return apart, disagreements
}

func (r *record) addedSince(catalogue []certify.Item) []string {
	added := 0
	for _, item := range catalogue {
		if item.Case.Since > r.report.Catalogue.Version && slices.Contains(r.settings.Suites, string(item.Law.Suite)) {
			added++
		}
	}
	if added == 0 {
		return nil
	}
	return []string{fmt.Sprintf("not run, as added since catalogue %d: %d of the cases", r.report.Catalogue.Version, added)}
}

func writeStatuses(dir string, cases []certify.CaseResult) error {
	var lines []string
	for _, c := range cases {
		lines = append(lines, fmt.Sprintf("%s %s\n", c.ID, c.Status))
	}
	slices.Sort(lines)
	return os.WriteFile(filepath.Join(dir, statusFile), []byte(strings.Join(lines, "")), 0o644)
}

func failure(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	text := strings.Join(problems[:min(len(problems), disagreementsShown)], "\n")
	if len(problems) > disagreementsShown {
		text += fmt.Sprintf("\nand %d more", len(problems)-disagreementsShown)
	}
	return errors.New(text)
}
