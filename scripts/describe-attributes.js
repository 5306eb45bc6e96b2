// Usage: node --import tsx scripts/describe-attributes.js [--check]
// Writes the types that show each attribute's description in an editor and in the reference.
import { readFileSync, writeFileSync } from 'node:fs';
import { catalog } from '../src/codec/catalog.ts';
import { fail } from './commands.js';

const members = catalog.map(({ name, key, type, cType, since, description }) => {
  const facts = `Key \`${key}\`, C type ${cType.replace(/\S+/g, (word) => (word === 'or' ? word : `\`${word}\``))}`;
  const version = since === 4 ? 'in PMIx 4.2 already' : `since PMIx ${since}`;
  return `  /** ${description} ${facts}, ${version}. */\n  ${name}: ${type.replace(/\w+\[\]/g, 'readonly $&')};\n`;
});

const named = new Set(catalog.flatMap(({ type }) => type.match(/\b[A-Z]\w+/g) ?? []));
const structs = [...named].filter((name) => !['Info', 'Proc', 'Uint8Array', 'Value'].includes(name)).sort();

const text = `// Written by scripts/describe-attributes.js from src/codec/descriptions.ts. Do not edit.
import type { Proc } from '../base/proc.js';
import type { Info } from './attributes.js';
import type { ${structs.join(', ')} } from './structs.js';
import type { Value } from './values.js';

/** Every attribute of PMIx, with what it is read as. */
export interface Attributes {
${members.join('')}}
`;

const file = new URL('../src/codec/attribute-types.ts', import.meta.url);
if (!process.argv.includes('--check')) {
  writeFileSync(file, text);
} else if (readFileSync(file, 'utf8') !== text) {
  fail("The attributes' types are out of date. Run: npm run api");
}
