// @ts-check
// Opens a bundle. This is the only module that touches the disk.
import { lstatSync, readFileSync, readdirSync } from "node:fs";
import { decode, parse } from "./json.mjs";
import { must, object, safePath } from "./shapes.mjs";

/** @typedef {import("./json.mjs").Json} Json */
/** @typedef {ReturnType<typeof open>} Bundle */

export const MANIFEST = "episode-bundle.json";

/**
 * Lists the tree before anything is read, so that no symlink is followed and no FIFO is opened.
 * @param {string} root
 * @returns {{modes: Map<string, number>, folders: Set<string>, strays: string[]}}
 */
function scan(root) {
  const modes = new Map();
  const folders = new Set([""]);
  const strays = [];
  for (const folder of folders) {
    for (const name of readdirSync(`${root}/${folder}`, "buffer")) {
      const path = folder + name.toString();
      // No JSON string spells a name that is not UTF-8, and decoding would turn it into another.
      const stat = Buffer.from(name.toString()).equals(name) ? lstatSync(`${root}/${path}`) : null;
      if (stat?.isDirectory()) folders.add(`${path}/`);
      else if (stat?.isFile()) modes.set(path, stat.mode & 0o7777);
      else strays.push(path);
    }
  }
  return { modes, folders, strays };
}

/**
 * Reads the records that every check needs, and throws if one cannot be opened.
 * @param {string} root
 */
export function open(root) {
  const { modes, folders, strays } = scan(root);

  /** @type {(member: Json) => Buffer} */
  const bytes = (member) => {
    const path = safePath(member);
    must(modes.has(path), `${path} is not a regular file`);
    return readFileSync(`${root}/${path}`);
  };
  /** @type {(member: Json) => string} */
  const text = (member) => decode(bytes(member));
  /** @type {(member: Json) => Json} */
  const json = (member) => parse(bytes(member));

  const manifest = object(json(MANIFEST), "the manifest");
  must(manifest.episode_bundle_version === "traaviis.episode-bundle.v1", "unknown episode_bundle_version");
  const members = object(manifest.members, "members");
  const [receipt, task, reward, snapshot, trace] = ["receipt", "task", "reward", "snapshot", "trace"]
    .map((name) => object(json(members[name]), name));
  const subject = safePath(members.subject);
  must(folders.has(`${subject}/`), `${subject} is not a directory`);
  return { modes, strays, bytes, text, json, manifest, members, receipt, task, reward, snapshot, trace, subject };
}
