// @ts-check
// Derives a receipt from the evidence: judges each signal again, then scores.
import { citationsHold } from "./citations.mjs";
import { digest } from "./ids.mjs";
import { canonical } from "./json.mjs";
import { patchApplies } from "./patch.mjs";
import { flag, list, must, number, object } from "./shapes.mjs";

/**
 * @typedef {import("./json.mjs").Json} Json
 * @typedef {import("./json.mjs").JsonObject} JsonObject
 * @typedef {import("./bundle.mjs").Bundle} Bundle
 * @typedef {ReturnType<typeof import("./evidence.mjs").checkClosure>} Closure
 * @typedef {Closure & ReturnType<typeof import("./evidence.mjs").checkArtifacts>} Evidence
 * @typedef {{state: string, detail: JsonObject}} Verdict
 */

const EVIDENCE_VERSION = "traaviis.verifier-evidence.v1";

/** @type {(passed: boolean, detail?: JsonObject) => Verdict} */
const verdict = (passed, detail = {}) => ({ state: passed ? "pass" : "fail", detail });

/** @type {Map<string, {implementation: string, judge: (evidence: Evidence) => Verdict}>} */
const VERIFIERS = new Map([
  ["citations", {
    implementation: "example.citations.v1",
    judge: ({ finding, subject }) =>
      finding === null ? verdict(false, { reason: "no finding" }) : verdict(citationsHold(finding, subject)),
  }],
  ["patch", {
    implementation: "example.patch.v1",
    judge: ({ patch, subject }) =>
      patch === null ? verdict(false, { reason: "no patch" }) : verdict(patchApplies(patch, subject)),
  }],
]);

/** @type {(receipt: JsonObject, signal: string) => Json} */
const sealedImplementation = (receipt, signal) =>
  object(object(receipt.verifier_versions, "verifier_versions")[signal], `the version of ${signal}`).implementation ?? null;

/**
 * @param {Bundle} bundle
 * @param {string[]} signals
 * @returns {void}
 */
export function checkVersions({ receipt }, signals) {
  for (const signal of signals) {
    const sealed = sealedImplementation(receipt, signal);
    must(sealed === null || sealed === VERIFIERS.get(signal)?.implementation,
      `${signal} was judged by ${canonical(sealed)}, which is not available here`);
  }
}

/**
 * @param {Bundle} bundle
 * @param {Evidence} evidence
 * @returns {JsonObject} The receipt's fifteen keys.
 */
export function replay(bundle, evidence) {
  const { facts, failed } = replayRun(bundle, evidence);
  /** @type {Record<string, string>} */
  const states = { native: "not_applicable", oracle: "not_applicable" };
  /** @type {JsonObject} */
  const digests = {};
  /** @type {JsonObject} */
  const versions = {};
  for (const signal of evidence.signals) {
    // A signal that was sealed unwired stays so, even if we could judge it.
    const verifier = sealedImplementation(bundle.receipt, signal) === null ? undefined : VERIFIERS.get(signal);
    const { state, detail } = verifier?.judge(evidence) ?? { state: "not_applicable", detail: {} };
    states[signal] = failed ? "error" : state;
    const file = { evidence_version: EVIDENCE_VERSION, signal, state: states[signal], detail };
    digests[signal] = { format: EVIDENCE_VERSION, digest: digest(canonical(file)) };
    const contract = signal in evidence.scored ? object(evidence.scored[signal], signal).verifier ?? null : null;
    versions[signal] = { contract, implementation: verifier?.implementation ?? null };
  }
  return {
    episode_version: "traaviis.episode.v1",
    replayability: "verification",
    substrate_profile: bundle.task.substrate_profile ?? "residency.repository.v1",
    ...evidence.ids,
    outputs: evidence.outputs,
    verification: states,
    verification_evidence: digests,
    verifier_versions: versions,
    ...score(bundle.reward, evidence, states),
    execution_facts: facts,
  };
}

/**
 * @param {Bundle} bundle
 * @param {Evidence} evidence
 * @returns {{facts: JsonObject, failed: boolean}}
 */
function replayRun({ receipt, task }, { event, process }) {
  const stored = object(receipt.execution_facts, "execution_facts");
  const { profile } = object(stored.runner, "runner");
  if (profile === "traaviis.ors-submission.v1") {
    const sandbox = { filesystem: "not_applicable", network: "not_applicable" };
    const agent = { termination: "not_executed", exit_code: null, stdout_truncated: false, stderr_truncated: false };
    return { facts: { ...stored, sandbox, agent_process: agent }, failed: false };
  }
  must(profile === "residency.trusted-local.v1", "unknown runner profile");
  const code = event.exit_code ?? null;
  const policy = object(task.agent_run_policy ?? {}, "agent_run_policy");
  const allowed = list(policy.allowed_exit_codes ?? [0n], "allowed_exit_codes");
  const sandbox = { filesystem: "observed", network: "unrestricted" };
  const agent = {
    termination: code === null ? "timed_out" : "exited",
    exit_code: code,
    stdout_truncated: flag(process.stdout_truncated, "stdout_truncated"),
    stderr_truncated: flag(process.stderr_truncated, "stderr_truncated"),
  };
  const failed = code === null || !allowed.includes(code) || agent.stdout_truncated || agent.stderr_truncated;
  return { facts: { ...stored, sandbox, agent_process: agent }, failed };
}

/**
 * @param {JsonObject} reward
 * @param {Evidence} evidence
 * @param {Record<string, string>} states
 * @returns {{reward: number | null, status: string, validity: string}}
 */
function score(reward, { scored, required, violations }, states) {
  if (violations.length > 0) return { reward: 0, status: "invalid", validity: "invalid" };
  if (Object.values(states).includes("error")) return { reward: null, status: "error", validity: "invalid" };
  if (required.some((signal) => states[signal] === "not_applicable")) {
    return { reward: null, status: "invalid", validity: "invalid" };
  }
  let sum = 0;
  // Float addition is not associative, so the order is part of the format.
  for (const signal of Object.keys(scored).sort()) {
    const weight = number(object(scored[signal], signal).weight, `the weight of ${signal}`);
    if (states[signal] === "pass") sum += weight;
  }
  for (const entry of list(reward.caps ?? [], "caps")) {
    const cap = object(entry, "a cap");
    const { signal, state } = object(cap.when, "a cap's when");
    const most = number(cap.reward_max, "reward_max");
    if (typeof signal === "string" && states[signal] === state && most < sum) sum = most;
  }
  return { reward: sum, status: "ok", validity: "valid" };
}
