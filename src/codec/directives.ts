// Reading and editing directives after they have been checked and encoded.
import { Deadline, type CallOptions } from '../base/deadline.js';
import type { WireInfo } from '../binding/addon.js';
import {
  attributeNamed,
  type AttributeName,
  type AttributeValue,
  type DirectiveObject,
} from './attributes.js';
import { decodeValue } from './decode.js';
import { encodeDirectives } from './encode.js';
import { typeCodes } from './types.js';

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
  return [info.filter(([key]) => keys.includes(key)), without(info, ...names)];
}

export function without(info: readonly WireInfo[], ...names: AttributeName[]): WireInfo[] {
  if (info.length === 0) return [];
  const keys = names.map((name) => attributeNamed(name).key);
  return info.filter((entry) => !keys.includes(entry[0]));
}

/** `info` with these directives in place of any of the same names. */
export const replacing = (info: readonly WireInfo[], directives: DirectiveObject): WireInfo[] => [
  ...without(info, ...(Object.keys(directives) as AttributeName[])),
  ...encodeDirectives(directives),
];

/** `info`, after those of `defaults` that it does not have. */
export const filledIn = (info: readonly WireInfo[], defaults: DirectiveObject): WireInfo[] => [
  ...encodeDirectives(defaults).filter(([key]) => !info.some((entry) => entry[0] === key)),
  ...info,
];

/** The deadline of a call with these directives. Launchers do not all honour PMIX_TIMEOUT. */
export const deadlineOf = (
  operation: string,
  info: readonly WireInfo[],
  options?: CallOptions,
  subject?: string,
) => new Deadline(operation, options, subject, directive(info, 'PMIX_TIMEOUT'));

/** `info` for a request that earlier stages may have held up, so that the launcher's time does not start afresh. */
export function withTimeLeft(info: readonly WireInfo[], { millisecondsLeft }: Deadline): readonly WireInfo[] {
  const seconds = Math.max(1, Math.ceil(millisecondsLeft / 1000));
  if (!(seconds < (directive(info, 'PMIX_TIMEOUT') ?? 0))) return info;
  const { key } = attributeNamed('PMIX_TIMEOUT');
  return info.map((entry) => (entry[0] === key ? [key, entry[1], [typeCodes.int, seconds]] : entry));
}

/** `given` over `defaults`. One that is undefined counts as left out, as everywhere. */
export const withDefaults = (defaults: DirectiveObject, given: DirectiveObject = {}): DirectiveObject => ({
  ...defaults,
  ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
});
