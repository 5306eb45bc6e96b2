// Reads the facts (names, keys, numbers, declared types) out of one folder of PMIx headers.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const limits = { UINT8_MAX: 0xff, UINT32_MAX: 0xffffffff };

/** A source tree has some of its headers only as templates. */
function readHeader(folder, name) {
  const path = [name, `${name}.in`].map((file) => join(folder, file)).find(existsSync);
  if (!path) throw new Error(`${folder} has no ${name}: pass the include folder of a PMIx release`);
  return readFileSync(path, 'utf8').replaceAll('\\\n', ' ');
}

function readMajor(folder) {
  const installed = /#define\s+PMIX_VERSION_MAJOR\s+(\d+)/.exec(readHeader(folder, 'pmix_version.h'));
  return Number((installed ?? /^major=(\d+)/m.exec(readHeader(join(folder, '..'), 'VERSION')))[1]);
}

/** String defines. Environment variable names are defined the same way, but have no dot. */
function readAttributes(text, attributes) {
  for (const [, name, key, comment] of text.matchAll(/^#define\s+(PMIX_\w+)\s+"([^"]*)"(.*)/gm)) {
    if (!key.includes('.') || attributes.has(name)) continue;
    attributes.set(name, { key, declared: /\(([^)]*)\)/.exec(comment)?.[1].trim() });
  }
}

/** The value of a sum of literals and known names; undefined for any other macro body. */
function evaluate(expression, numbers) {
  let sum = 0;
  for (const term of expression.replace(/[()\s]/g, '').split(/(?=[+-])/)) {
    const word = term.replace(/^[+-]/, '');
    const value = /^\d/.test(word) ? Number(word) : (limits[word] ?? numbers.get(word)?.value);
    if (value === undefined || Number.isNaN(value)) return undefined;
    sum += term.startsWith('-') ? -value : value;
  }
  return sum;
}

/** Numeric defines, each with the integer typedef that it follows, and the members of enums. */
function readNumbers(text, numbers) {
  const code = text.replace(/\/\*[^]*?\*\/|\/\/.*/g, '');
  const declarations =
    /^typedef\s+u?int\w*\s+(?<integer>\w+);|^typedef\s+enum\s*\{(?<members>[^}]*)\}\s*(?<enumeration>\w+);|^#define\s+(?<name>PMIX_\w+)[ \t]+(?<body>\S.*)/gm;
  let cType;
  for (const { groups } of code.matchAll(declarations)) {
    if (groups.integer) {
      cType = groups.integer;
    } else if (groups.members) {
      let value = -1;
      for (const [, name, given] of groups.members.matchAll(/(\w+)(?:\s*=([^,]+))?/g)) {
        value = given ? evaluate(given, numbers) : value + 1;
        numbers.set(name, { value, cType: groups.enumeration });
      }
    } else {
      const value = evaluate(groups.body, numbers);
      if (value === undefined || numbers.has(groups.name)) continue;
      numbers.set(groups.name, { value, cType: value < 0 ? 'pmix_status_t' : cType });
    }
  }
}

/** One release: its major version, and its attributes and numbers with the deprecated ones last. */
export function readRelease(folder) {
  const release = { major: readMajor(folder), attributes: new Map(), numbers: new Map() };
  for (const file of ['pmix_common.h', 'pmix_deprecated.h']) {
    const text = readHeader(folder, file);
    readAttributes(text, release.attributes);
    readNumbers(text, release.numbers);
  }
  return release;
}
