// @ts-check
// example.patch.v1: the diff applies exactly. The string is our own, so the original's quirks do
// not bind us: git's header lines are allowed, prose is not, and hunk headers mean what diff means.
import { lines } from "./citations.mjs";
import { must, safePath } from "./shapes.mjs";

/**
 * @typedef {import("./citations.mjs").Subject} Subject
 * @typedef {{from: number, to: number, old: string[], newCount: number}} Hunk Offsets count from 0.
 * @typedef {{before: string | null, after: string | null, hunks: Hunk[]}} Section
 */

const BETWEEN_SECTIONS = /^(?:$|diff |index |(?:new|deleted) file mode )/;
const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/**
 * @param {string} diff
 * @param {Subject} subject
 * @returns {boolean}
 */
export function patchApplies(diff, subject) {
  try {
    const sections = readSections(lines(diff).reverse());
    const paths = new Set(sections.map((section) => section.before ?? section.after));
    must(paths.size > 0 && paths.size === sections.length, "want one section for each file");
    for (const section of sections) checkSection(section, subject);
    return true;
  } catch {
    return false; // Bad agent output is a failed signal, not a broken bundle.
  }
}

/**
 * @param {string[]} rest The unread lines, last first.
 * @returns {Section[]}
 */
function readSections(rest) {
  const sections = [];
  for (let line; (line = rest.pop()) !== undefined; ) {
    if (BETWEEN_SECTIONS.test(line)) continue;
    const before = readPath(line, "--- ", "a/");
    const after = readPath(rest.pop() ?? "", "+++ ", "b/");
    const hunks = [];
    do hunks.push(readHunk(rest));
    while (rest.at(-1)?.startsWith("@@"));
    sections.push({ before, after, hunks });
  }
  return sections;
}

/**
 * @param {string} line
 * @param {string} mark
 * @param {string} side
 * @returns {string | null} null for /dev/null
 */
function readPath(line, mark, side) {
  if (line === `${mark}/dev/null`) return null;
  const path = line.slice(mark.length + side.length);
  must(line.startsWith(mark + side) && !path.includes("\t") && path === path.trim(), "bad file header");
  return safePath(path);
}

/**
 * @param {string[]} rest
 * @returns {Hunk}
 */
function readHunk(rest) {
  const header = HUNK_HEADER.exec(rest.pop() ?? "");
  must(header, "bad hunk header");
  const [oldStart, oldCount, newStart, newCount] = header.slice(1).map((digits) => Number(digits ?? 1));
  const old = [];
  let written = 0;
  while (old.length < oldCount || written < newCount || rest.at(-1)?.startsWith("\\")) {
    const line = rest.pop() ?? "";
    must(/^[ +\\-]/.test(line), "the hunk is cut short");
    if (line[0] === " " || line[0] === "-") old.push(line.slice(1));
    if (line[0] === " " || line[0] === "+") written++;
  }
  must(old.length === oldCount && written === newCount, "false counts");
  // An empty range names the line before it.
  return { from: oldCount ? oldStart - 1 : oldStart, to: newCount ? newStart - 1 : newStart, old, newCount };
}

/**
 * @param {Section} section
 * @param {Subject} subject
 * @returns {void}
 */
function checkSection({ before, after, hunks }, subject) {
  if (before === null) must(after !== null && !subject.has(after), "the new file exists");
  else must(after === null || after === before, "a rename");
  const text = before === null ? "" : subject.get(before);
  must(typeof text === "string", "no such text file");
  const file = text === "" ? [] : lines(text);
  let end = 0;
  let growth = 0;
  for (const { from, to, old, newCount } of hunks) {
    must(from >= end && from <= file.length && to === from + growth, "the hunk is out of place");
    must(old.every((line, i) => line === file[from + i]), "the lines differ");
    end = from + old.length;
    growth += newCount - old.length;
  }
  must(after !== null || file.length + growth === 0, "the deletion leaves lines");
}
