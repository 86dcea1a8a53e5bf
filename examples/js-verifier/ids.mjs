// @ts-check
// What each digest and id covers.
import { createHash } from "node:crypto";
import { canonical } from "./json.mjs";

/** @typedef {import("./json.mjs").Json} Json */
/** @typedef {import("./json.mjs").JsonObject} JsonObject */

const EVENT_KEYS = [
  "command", "cwd", "environment_keys", "exit_code", "stdout_digest", "stderr_digest",
  "result_file_digest", "files_created_digest", "files_modified_digest", "files_deleted_digest",
  "file_modes_changed_digest", "policy_violations_digest",
];
export const RECEIPT_KEYS = [
  "episode_version", "replayability", "substrate_profile", "task_id", "reward_id", "trace_id",
  "subject", "outputs", "verification", "verification_evidence", "verifier_versions",
  "reward", "status", "validity", "execution_facts",
];

/** @type {(data: string | Uint8Array) => string} */
const sha256 = (data) => createHash("sha256").update(data).digest("hex");

/** @type {(prefix: string, value: Json) => string} */
const id = (prefix, value) => `${prefix}-${sha256(canonical(value))}`;

/** @type {(record: JsonObject, keys: string[]) => JsonObject} */
const pick = (record, keys) => Object.fromEntries(Object.entries(record).filter(([key]) => keys.includes(key)));

/** @type {(data: string | Uint8Array) => string} */
export const digest = (data) => `sha256:${sha256(data)}`;

/** @type {(text: string) => string} */
export const lf = (text) => text.replace(/\r\n?/g, "\n");

/** @type {(prefix: string, record: JsonObject, ownKey: string) => string} */
export const recordId = (prefix, record, ownKey) =>
  id(prefix, Object.fromEntries(Object.entries(record).filter(([key]) => key !== ownKey)));

/** @type {(diff: string) => string} */
export const patchId = (diff) => id("patch", { patch_version: "residency.patch.v1", diff: lf(diff) });

/** @type {(trace: JsonObject, events: JsonObject[]) => string} */
export const traceId = (trace, events) =>
  id("trace", { trace_version: trace.trace_version ?? null, events: events.map((event) => pick(event, EVENT_KEYS)) });

/** @type {(receipt: JsonObject) => string} */
export const episodeId = (receipt) => id("episode", pick(receipt, RECEIPT_KEYS));
