// @ts-check
// The command: node verify.mjs DIR. It runs the checks, stops at the first that fails, and prints the report.
import { open } from "./bundle.mjs";
import { checkArtifacts, checkClosure, checkTree, hasKeys, same } from "./evidence.mjs";
import { RECEIPT_KEYS, episodeId } from "./ids.mjs";
import { checkVersions, replay } from "./replay.mjs";
import { must, object } from "./shapes.mjs";

/**
 * @typedef {import("./json.mjs").JsonObject} JsonObject
 * @typedef {{ok: boolean, replayed: unknown, receipt: string | null, evidence_match: boolean}} SignalRow
 */

const EXIT_CODES = { closed: 0, mismatch: 1, unavailable: 2 };

/**
 * @param {JsonObject} derived
 * @param {JsonObject} receipt
 * @returns {Record<string, SignalRow>}
 */
function compareSignals(derived, receipt) {
  const [states, sealedStates] = [derived, receipt].map((r) => object(r.verification, "verification"));
  const [digests, sealedDigests] = [derived, receipt].map((r) => object(r.verification_evidence, "evidence"));
  return Object.fromEntries(Object.entries(states).map(([signal, replayed]) => {
    const sealed = sealedStates[signal];
    const match = same(digests[signal] ?? null, sealedDigests[signal] ?? null);
    const ok = match && replayed === sealed;
    return [signal, { ok, replayed, receipt: typeof sealed === "string" ? sealed : null, evidence_match: match }];
  }));
}

/**
 * @param {string} dir
 * @returns {{outcome: keyof EXIT_CODES, episode_id: string | null, checks: Record<string, object>}}
 */
function verify(dir) {
  /** @type {Record<string, object>} */
  const checks = {};
  let current = "open";
  let id = null;

  /** @type {<T>(name: string, run: () => T) => T} */
  const check = (name, run) => {
    current = name;
    const result = run();
    checks[name] = { ok: true };
    return result;
  };

  try {
    const bundle = open(dir);
    const { receipt, manifest } = bundle;
    if (typeof receipt.episode_id === "string") id = receipt.episode_id;

    // The cheapest check goes first. The derived id needs no check of its own, as "receipt" compares all that it covers.
    check("episode_id", () =>
      must(episodeId(receipt) === receipt.episode_id && manifest.episode_id === receipt.episode_id, "the episode id is false"));
    check("tree", () => checkTree(bundle));
    const closure = check("closure", () => checkClosure(bundle));
    const artifacts = check("artifacts", () => checkArtifacts(bundle, closure));
    check("signal_keys", () =>
      must(hasKeys(object(receipt.verification, "verification"), [...closure.signals, "native", "oracle"]), "the receipt has other signals"));
    // Late, so that a forgery which shows without replay is a mismatch whatever strings it seals.
    check("verifier_versions", () => checkVersions(bundle, closure.signals));

    const derived = check("receipt", () => replay(bundle, { ...closure, ...artifacts }));
    const rows = (checks.signals = compareSignals(derived, receipt));
    check("reward", () => must(same(derived.reward, receipt.reward), `replay gives the reward ${derived.reward}`));
    check("receipt", () => {
      for (const key of RECEIPT_KEYS) must(same(derived[key], receipt[key]), `replay gives another ${key}`);
    });
    return { outcome: Object.values(rows).every((row) => row.ok) ? "closed" : "mismatch", episode_id: id, checks };
  } catch (error) {
    // Whatever goes wrong is a refusal: a stack trace is no answer.
    checks[current] = { ok: false, detail: error instanceof Error ? error.message : String(error) };
    const unavailable = current === "open" || current === "verifier_versions";
    return { outcome: unavailable ? "unavailable" : "mismatch", episode_id: id, checks };
  }
}

if (process.argv.length !== 3) {
  console.error("usage: node verify.mjs DIR");
  process.exit(EXIT_CODES.unavailable);
}
const result = verify(process.argv[2]);
const facts = { rederived: ["agent_process", "sandbox"], runner_attested: ["runner", "platform", "toolchain"] };
console.log(JSON.stringify({ ok: result.outcome === "closed", ...result, execution_facts: facts }, null, 2));
// process.exit could cut the report short when standard output is a pipe.
process.exitCode = EXIT_CODES[result.outcome];
