// The attributes as people look them up. Only `pmix attributes` and the generator of their types load this.
import { attributeTable } from '../base/generated/attributes.js';
import type { AttributeName } from './attributes.js';
import { descriptions } from './descriptions.js';

const readAs: Array<[cType: RegExp, type: string]> = [
  [/^(u?int64|size)$/, 'bigint'],
  [/^(bytes|regex)$/, 'Uint8Array'],
  [/^bool$/, 'boolean'],
  [/^string$/, 'string'],
  [/^info\[\]$/, 'Info'],
  [/^(any|pointer)$/, 'Value'],
  [/^app$/, 'AppData'],
];

/** Each is read as the type of its own name. */
const structs =
  /^(cpuset|device|deviceDistance|endpoint|envar|geometry|nodePid|proc|procInfo|regex2|resourceUnit|timeval|topology)$/;

function typeOf(cType: string): string {
  const [, known] = readAs.find(([pattern]) => pattern.test(cType)) ?? [];
  if (known) return known;
  if (cType.endsWith('[]')) return `${typeOf(cType.slice(0, -2))}[]`;
  return structs.test(cType) ? cType[0]!.toUpperCase() + cType.slice(1) : 'number';
}

export const catalog = Object.entries(attributeTable).map(([name, [key, cType, since]]) => ({
  name,
  key,
  type: [...new Set(cType.split('|').map(typeOf))].join(' | '),
  /** As `typed` names it. */
  cType: cType.replace('count', 'size').replaceAll('|', ' or '),
  /** The major version of PMIx. 4 means 4.2 or before. */
  since,
  description: descriptions[name as AttributeName],
}));
