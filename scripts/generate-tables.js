// Writes src/base/generated/ from the headers of each supported major version of PMIx.
import { mkdirSync, writeFileSync } from 'node:fs';
import { familyOf } from './tables/families.js';
import { readRelease } from './tables/headers.js';
import { correctedTypes, typeOf } from './tables/types.js';

const oldestMajor = 4;
const outputFolder = new URL('../src/base/generated/', import.meta.url);

/** The releases, newest first. A gap would make the first versions wrong. */
function readReleases(folders) {
  const releases = folders.map(readRelease).sort((a, b) => b.major - a.major);
  if (
    releases.length === 0 ||
    releases.some(({ major }, i) => major !== oldestMajor + releases.length - 1 - i)
  ) {
    throw new Error(
      `Pass one include folder for each major version of PMIx, from ${oldestMajor} to the newest`,
    );
  }
  return releases;
}

/** Each name with its definitions, newest first. Current names precede deprecated and removed ones. */
function histories(releases, kind) {
  const byName = new Map();
  for (const release of releases) {
    for (const [name, definition] of release[kind]) {
      byName.set(name, [...(byName.get(name) ?? []), { ...definition, major: release.major }]);
    }
  }
  return [...byName];
}

/** What `field` was before it took its newest value, if it ever changed. */
function earlier(name, history, field) {
  const index = history.findIndex((definition) => definition[field] !== history[0][field]);
  if (index < 0) return undefined;
  const was = history[index][field];
  if (history.slice(index).some((definition) => definition[field] !== was)) {
    throw new Error(`${name} changed more than once, which the tables cannot express`);
  }
  return { before: history[index - 1].major, was };
}

function table(name, comment, rows) {
  return `/** ${comment} */\nexport const ${name} = {\n${rows.map((row) => `  ${row},\n`).join('')}} as const;\n`;
}

function attributeTables(attributes) {
  const rows = [];
  const older = [];
  const untyped = [];
  for (const [name, history] of attributes) {
    const { key, declared } = history[0];
    const type = typeOf(name, declared);
    if (!type) untyped.push(`${name} (${declared})`);
    rows.push(`${name}: ['${key}', '${type}', ${history.at(-1).major}]`);
    const change = earlier(name, history, 'key');
    if (change) older.push(`${name}: { before: ${change.before}, key: '${change.was}' }`);
  }
  if (untyped.length > 0) throw new Error(`Add to scripts/tables/corrections.js: ${untyped.join(', ')}`);
  const known = new Map(attributes);
  const stale = [...correctedTypes.keys()].filter((name) => !known.has(name));
  if (stale.length > 0) throw new Error(`Corrected, but in no header: ${stale.join(', ')}`);
  return [
    table(
      'attributeTable',
      'Name: [newest key, type, first major version]. Of names that share a key, the current one is first.',
      rows,
    ),
    table('olderKeys', 'The key that a name had in major versions below `before`.', older),
  ];
}

function numberTables(numbers) {
  const rowsByFamily = new Map();
  const older = [];
  for (const [name, history] of numbers) {
    const family = familyOf(name, history[0].cType);
    if (!family) continue;
    rowsByFamily.set(family, [...(rowsByFamily.get(family) ?? []), `${name}: ${history[0].value}`]);
    const change = earlier(name, history, 'value');
    if (!change) continue;
    if (family !== 'statuses') throw new Error(`${name} changed its number, which only a status may do`);
    older.push(`${name}: { before: ${change.before}, status: ${change.was} }`);
  }
  const { statuses, ...constants } = Object.fromEntries(rowsByFamily);
  return {
    statuses: [
      table(
        'statusTable',
        'Status and event codes. Of names that share a number, the current one is first.',
        statuses,
      ),
      table('olderStatuses', 'The number that a name had in major versions below `before`.', older),
    ],
    constants: Object.entries(constants).map(([family, rows]) =>
      table(
        family,
        `PMIx's ${family.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)}, by C name.`,
        rows,
      ),
    ),
  };
}

const releases = readReleases(process.argv.slice(2));
const files = {
  attributes: attributeTables(histories(releases, 'attributes')),
  ...numberTables(histories(releases, 'numbers')),
};
const banner = `// Written by scripts/generate-tables.js from the headers of PMIx ${oldestMajor} to ${releases[0].major}. Do not edit.\n`;
mkdirSync(outputFolder, { recursive: true });
for (const [name, tables] of Object.entries(files)) {
  writeFileSync(new URL(`${name}.ts`, outputFolder), [banner, ...tables].join('\n'));
}
