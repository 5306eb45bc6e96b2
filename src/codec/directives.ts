// Reading and editing directives after they have been checked and encoded.
import { checkOptions, type CallOptions } from '../base/deadline.js';
import type { WireInfo, WireValue } from '../binding/addon.js';
import type { Wait } from '../runtime/calls.js';
import {
  attributeNamed,
  type AttributeName,
  type AttributeValue,
  type DirectiveObject,
} from './attributes.js';
import { decodeValue } from './decode.js';
import { typeCodes } from './types.js';

/** Entries as one value. */
export const infoArray = (entries: WireInfo[]): WireValue => [typeCodes.array, [typeCodes.info, entries]];

export function directive<Name extends AttributeName>(
  info: readonly WireInfo[],
  name: Name,
): AttributeValue<Name> | undefined {
  if (info.length === 0) return undefined;
  const attribute = attributeNamed(name);
  const { key } = attribute;
  const entry = info.findLast((candidate) => candidate[0] === key);
  return entry && (decodeValue(entry[2], attribute) as AttributeValue<Name>);
}

/** The named directives, and the others. */
export function split(info: readonly WireInfo[], ...names: AttributeName[]): [WireInfo[], WireInfo[]] {
  const keys = names.map((name) => attributeNamed(name).key);
  return [info.filter(([key]) => keys.includes(key)), info.filter(([key]) => !keys.includes(key))];
}

export const without = (info: readonly WireInfo[], ...names: AttributeName[]): WireInfo[] =>
  split(info, ...names)[1];

/** How to wait for a call with these directives and options. Launchers do not all honour PMIX_TIMEOUT. */
export function waitOf(
  operation: string,
  info: readonly WireInfo[],
  options: CallOptions | undefined,
  subject?: string,
): Wait {
  return { operation, subject, signal: checkOptions(options), timeout: directive(info, 'PMIX_TIMEOUT') };
}

/** `given` over `defaults`. One that is undefined counts as left out, as everywhere. */
export const withDefaults = (defaults: DirectiveObject, given: DirectiveObject = {}): DirectiveObject => ({
  ...defaults,
  ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
});
