// @ts-check
// example.citations.v1: every claim cites, and every citation quotes its lines exactly.
import { isObject } from "./json.mjs";

/** @typedef {import("./json.mjs").Json} Json */
/** @typedef {Map<string, string | null>} Subject Path to text, or to null for a binary file. */

/** @type {(text: string) => string[]} */
export const lines = (text) => text.replace(/\n$/, "").split("\n");

/** @type {(value: Json, test: (item: import("./json.mjs").JsonObject) => boolean) => boolean} */
const someAndAll = (value, test) =>
  Array.isArray(value) && value.length > 0 && value.every((item) => isObject(item) && test(item));

/**
 * @param {import("./json.mjs").JsonObject} finding
 * @param {Subject} subject
 * @returns {boolean}
 */
export function citationsHold(finding, subject) {
  return someAndAll(finding.claims, (claim) =>
    someAndAll(claim.citations, ({ path, start_line: start, end_line: end, quote }) => {
      const text = typeof path === "string" ? subject.get(path) : null;
      if (typeof text !== "string" || typeof start !== "bigint" || typeof end !== "bigint") return false;
      const all = lines(text);
      return 1 <= start && start <= end && end <= all.length &&
        quote === all.slice(Number(start) - 1, Number(end)).join("\n");
    }));
}
