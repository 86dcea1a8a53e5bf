// @ts-check
// Guards for values that come from a bundle. Each returns its value or throws.
import { isObject } from "./json.mjs";

/** @typedef {import("./json.mjs").Json} Json */

/**
 * @param {unknown} condition
 * @param {string} problem
 * @returns {asserts condition}
 */
export function must(condition, problem) {
  if (!condition) throw new Error(problem);
}

/** @type {(value: Json, what: string) => import("./json.mjs").JsonObject} */
export const object = (value, what) => {
  must(isObject(value), `${what} is not an object`);
  return value;
};

/** @type {(value: Json, what: string) => Json[]} */
export const list = (value, what) => {
  must(Array.isArray(value), `${what} is not a list`);
  return value;
};

/** @type {(value: Json, what: string) => boolean} */
export const flag = (value, what) => {
  must(typeof value === "boolean", `${what} is not a boolean`);
  return value;
};

/** @type {(value: Json, what: string) => number} */
export const number = (value, what) => {
  must(typeof value === "number" || typeof value === "bigint", `${what} is not a number`);
  return Number(value);
};

/** @type {(value: Json) => string} */
export const signalId = (value) => {
  must(typeof value === "string" && /^[a-z][a-z0-9_]{0,63}$/.test(value), `illegal signal id ${show(value)}`);
  return value;
};

/** @type {(value: Json) => string} */
export const safePath = (value) => {
  must(typeof value === "string", `path ${show(value)} is not a string`);
  const path = value.replaceAll("\\", "/");
  const segments = path.split("/").filter((segment) => segment !== "" && segment !== ".");
  must(!/^\/|^.:|\0/su.test(path) && segments.length > 0 && !segments.includes(".."), `unsafe path ${show(value)}`);
  return segments.join("/");
};

/** @type {(value: Json) => string} */
const show = (value) => (typeof value === "string" ? JSON.stringify(value) : `of type ${typeof value}`);
