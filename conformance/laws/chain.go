package laws

import (
	"slices"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

func chainSuite() suite {
	return suite{
		name: Chain,
		laws: func(wired) []Law {
			return slices.Concat(chainHonestLaws(), chainEditLaws(), chainMalformedLaws(), chainCheckpointLaws(),
				chainReplayLaws(), chainCurationLaws(), chainProfileLaws())
		},
		provided: func(impl adapter.Implementation) bool { return impl.Chain != nil },
	}
}

// chainJob is one job of a chain adapter. Each is an optional capability.
type chainJob string

const (
	chainAppend           chainJob = "append"
	chainVerify           chainJob = "verify"
	chainCheckpoint       chainJob = "checkpoint"
	chainVerifyCheckpoint chainJob = "verify-checkpoint"
	chainAudit            chainJob = "audit"
	chainRegression       chainJob = "regression"
	chainCurate           chainJob = "curate"
	chainCurateEpisode    chainJob = "curate-episode"
)

func (j chainJob) providedBy(c *adapter.Chain) bool {
	return map[chainJob]bool{
		chainAppend: c.Append != nil, chainVerify: c.Verify != nil,
		chainCheckpoint: c.Checkpoint != nil, chainVerifyCheckpoint: c.VerifyCheckpoint != nil,
		chainAudit: c.Audit != nil, chainRegression: c.Regression != nil,
		chainCurate: c.Curate != nil, chainCurateEpisode: c.CurateEpisode != nil,
	}[j]
}

func (j chainJob) needed() capability {
	return capability{name: "chain-" + string(j), missing: func(t *trial) string {
		return unless(j.providedBy(t.impl.Chain), "the implementation has no job "+string(j))
	}}
}

// chainCase declares a case that judges one job.
func chainCase(name string, job chainJob, run func(*chainTrial)) Case {
	return try(name, func(t *trial) { run(newChainTrial(t, job)) }).needing(job.needed())
}

// chainProfileCase declares a case whose chains the kit seals itself, under our profile.
func chainProfileCase(name string, job chainJob, run func(*chainTrial)) Case {
	return chainCase(name, job, func(c *chainTrial) {
		c.kitSeals = true
		run(c)
	}).needing(chainProfileClaim("chain-profile", func(t *trial) string { return t.impl.Chain.Profile }))
}

func chainProfileClaim(name string, claimed func(*trial) string) capability {
	return capability{name: name, missing: func(t *trial) string {
		return unless(claimed(t) == adapter.ChainProfile, "the implementation does not claim profile "+adapter.ChainProfile)
	}}
}
