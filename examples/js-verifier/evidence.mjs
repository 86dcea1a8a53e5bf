// @ts-check
// The checks that the files are what the receipt sealed. Each throws at its first problem.
import { MANIFEST } from "./bundle.mjs";
import { digest, lf, patchId, recordId, traceId } from "./ids.mjs";
import { canonical } from "./json.mjs";
import { list, must, object, safePath, signalId } from "./shapes.mjs";

/**
 * @typedef {import("./json.mjs").Json} Json
 * @typedef {import("./json.mjs").JsonObject} JsonObject
 * @typedef {import("./bundle.mjs").Bundle} Bundle
 */

/** @type {(a: Json, b: Json) => boolean} */
export const same = (a, b) => canonical(a) === canonical(b);

/** @type {(map: JsonObject, keys: string[]) => boolean} */
export const hasKeys = (map, keys) => same(Object.keys(map).sort(), [...keys].sort());

/**
 * A record may leave its own id out, but may not state a false one.
 * @type {(record: JsonObject, key: string, id: string) => string}
 */
const declared = (record, key, id) => {
  must((record[key] ?? id) === id, `the declared ${key} is false`);
  return id;
};

/** @type {(prefix: string, record: JsonObject, key: string) => string} */
const ownId = (prefix, record, key) => declared(record, key, recordId(prefix, record, key));

/**
 * @param {Bundle} bundle
 * @returns {void}
 */
export function checkTree({ members: m, snapshot, subject, modes, strays }) {
  must(strays.length === 0, `${strays[0]} is no regular file, or its name is not UTF-8`);
  const process = object(m.process, "members.process");
  const expected = new Set([
    MANIFEST, m.receipt, m.task, m.reward, m.snapshot, m.trace,
    process.stdout, process.stderr, process.policy_violations,
    ...[m.finding, m.patch].filter((member) => member != null),
    ...Object.values(object(m.verifiers, "members.verifiers")),
    ...Object.keys(object(snapshot.files, "files")).map((path) => `${subject}/${safePath(path)}`),
  ].map(safePath));
  for (const path of expected) must(modes.has(path), `${path} is missing`);
  for (const path of modes.keys()) must(expected.has(path), `${path} is not declared`);
}

/**
 * Returns the subject, the ids and the signals, once they are known to be the sealed ones.
 * @param {Bundle} bundle
 */
export function checkClosure(bundle) {
  const { receipt, task, reward, snapshot, trace } = bundle;
  const events = list(trace.events, "events").map((event) => object(event, "an event"));
  const ids = {
    task_id: ownId("task", task, "task_id"),
    reward_id: ownId("rew", reward, "reward_id"),
    trace_id: declared(trace, "trace_id", traceId(trace, events)),
    subject: { snapshot_id: ownId("snap", snapshot, "snapshot_id") },
  };
  for (const [key, id] of Object.entries(ids)) must(same(receipt[key], id), `the receipt names another ${key}`);
  must(task.reward_id === ids.reward_id, "the task names another reward");
  must(object(task.subject, "subject").snapshot_id === ids.subject.snapshot_id, "the task names another snapshot");

  const plan = object(task.verifier_plan ?? {}, "verifier_plan");
  const scored = object(reward.signals, "signals");
  const required = list(plan.required ?? [], "required").map(signalId);
  const named = [...Object.keys(scored), ...required, ...list(plan.not_applicable ?? [], "not_applicable")];
  const signals = [...new Set(named.map(signalId))].filter((signal) => signal !== "native" && signal !== "oracle");
  return { ids, scored, required, signals, event: object(events[0], "the first event"), subject: readSubject(bundle) };
}

/**
 * @param {Bundle} bundle
 * @returns {import("./citations.mjs").Subject}
 */
function readSubject({ snapshot, subject, modes, bytes, text }) {
  const binary = list(snapshot.binary_paths ?? [], "binary_paths");
  const sealedModes = object(snapshot.file_modes ?? {}, "file_modes");
  const files = new Map();
  for (const [name, sealed] of Object.entries(object(snapshot.files, "files"))) {
    const path = safePath(name);
    const onDisk = `${subject}/${path}`;
    must(!files.has(path), `the snapshot lists ${path} twice`);
    const content = binary.includes(name) ? null : lf(text(onDisk));
    must(digest(content ?? bytes(onDisk)) === sealed, `${path} differs from the snapshot`);
    const mode = modes.get(onDisk)?.toString(8).padStart(4, "0");
    must(!Object.hasOwn(sealedModes, name) || sealedModes[name] === mode, `${path} has mode ${mode}`);
    files.set(path, content);
  }
  return files;
}

/**
 * Returns what the agent left, once it is known to be what was sealed.
 * @param {Bundle} bundle
 * @param {ReturnType<typeof checkClosure>} closure
 */
export function checkArtifacts({ members, receipt, bytes, text, json }, { event, signals }) {
  const finding = members.finding == null ? null : object(json(members.finding), "the finding");
  const patch = members.patch == null ? null : text(members.patch);
  const outputs = {
    finding_id: finding === null ? null : ownId("finding", finding, "finding_id"),
    patch_id: patch === null ? null : patchId(patch),
  };
  must(same(receipt.outputs, outputs), "the receipt names another finding or patch");

  const process = object(members.process, "members.process");
  const violations = list(json(process.policy_violations), "policy_violations");
  const recorded = { stdout: bytes(process.stdout), stderr: bytes(process.stderr), policy_violations: canonical(violations) };
  for (const [name, data] of Object.entries(recorded)) {
    must(digest(data) === event[`${name}_digest`], `${name} differs from the trace`);
  }

  const files = object(members.verifiers, "members.verifiers");
  const sealed = object(receipt.verification_evidence, "verification_evidence");
  must(hasKeys(files, signals) && hasKeys(sealed, signals), "the evidence keys are not the evidence signals");
  for (const signal of signals) {
    must(digest(canonical(json(files[signal]))) === object(sealed[signal], signal).digest,
      `the evidence of ${signal} differs from the receipt`);
  }
  return { finding, patch, outputs, process, violations };
}
