// @ts-check
// Reads JSON strictly and writes its canonical form. JSON.parse will not do: it forgets
// whether a number was written 1 or 1.0, rounds big integers and hides duplicate keys.

/**
 * An integer is a bigint and a float is a number, which keeps the two apart.
 * @typedef {null | boolean | string | bigint | number | JsonList | JsonObject} Json
 * @typedef {Json[]} JsonList
 * @typedef {{[key: string]: Json}} JsonObject
 */

const SPACE = /[ \t\r\n]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const LITERAL = /true|false|null/y;
const MAX_DEPTH = 1000;

/**
 * Throws on invalid UTF-8, and keeps a byte order mark because digests cover it.
 * @param {Uint8Array} bytes
 * @returns {string}
 */
export function decode(bytes) {
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
}

/**
 * @param {unknown} value
 * @returns {value is JsonObject}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * @param {Uint8Array} bytes
 * @returns {Json}
 */
export function parse(bytes) {
  const text = decode(bytes);
  let at = 0;

  /** @type {(pattern: RegExp) => string} */
  const take = (pattern) => {
    pattern.lastIndex = at;
    const token = pattern.exec(text)?.[0] ?? "";
    at += token.length;
    return token;
  };

  /** @type {(mark: string) => boolean} */
  const skip = (mark) => {
    take(SPACE);
    if (text[at] !== mark) return false;
    at++;
    return true;
  };

  /** @type {(mark: string) => void} */
  const expect = (mark) => {
    if (!skip(mark)) throw new Error(`expected ${mark} at offset ${at}`);
  };

  /** @type {() => string} */
  const string = () => {
    expect('"');
    const start = at - 1;
    while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
    const result = JSON.parse(text.slice(start, ++at));
    if (!result.isWellFormed()) throw new Error(`lone surrogate at offset ${start}`);
    return result;
  };

  /** @type {(depth: number) => JsonObject} */
  const object = (depth) => {
    // No prototype, so that "__proto__" and "constructor" are keys like any other.
    const result = Object.create(null);
    if (skip("}")) return result;
    do {
      const key = string();
      if (key in result) throw new Error(`duplicate key ${JSON.stringify(key)}`);
      expect(":");
      result[key] = value(depth + 1);
    } while (skip(","));
    expect("}");
    return result;
  };

  /** @type {(depth: number) => Json[]} */
  const array = (depth) => {
    if (skip("]")) return [];
    const result = [];
    do result.push(value(depth + 1));
    while (skip(","));
    expect("]");
    return result;
  };

  /** @type {(depth: number) => Json} */
  const value = (depth) => {
    if (depth > MAX_DEPTH) throw new Error("nested too deeply");
    if (skip("{")) return object(depth);
    if (skip("[")) return array(depth);
    if (text[at] === '"') return string();
    const literal = take(LITERAL);
    if (literal) return JSON.parse(literal);
    const number = take(NUMBER);
    if (!number) throw new Error(`expected a value at offset ${at}`);
    if (!/[.eE]/.test(number)) return BigInt(number);
    if (!Number.isFinite(Number(number))) throw new Error(`${number} is not finite`);
    return Number(number);
  };

  const result = value(0);
  take(SPACE);
  if (at < text.length) throw new Error(`data after the value at offset ${at}`);
  return result;
}

/**
 * @param {Json} value
 * @returns {string}
 */
export function canonical(value) {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") return float(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  // The default sort compares UTF-16 units, which puts U+10000 before U+FFFF.
  const keys = Object.keys(value).sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join(",")}}`;
}

/**
 * @param {number} x
 * @returns {string}
 */
function float(x) {
  if (!Number.isFinite(x)) throw new Error(`${x} has no JSON form`);
  if (x === 0) return Object.is(x, -0) ? "-0.0" : "0.0";
  if (Math.abs(x) < 1e-4 || Math.abs(x) >= 1e16) return x.toExponential().replace(/(?<=e[+-])\d$/, "0$&");
  return Number.isInteger(x) ? `${x}.0` : String(x);
}
