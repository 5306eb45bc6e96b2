// Values as bytes, in the form that PMIx_Data_pack and PMIx_Data_compress give a C program.
import { promisify } from 'node:util';
import { deflate } from 'node:zlib';
import { checkList } from '../base/checks.js';
import type { CallOptions, Deadline } from '../base/deadline.js';
import { statusTable } from '../base/generated/statuses.js';
import type { ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireArray } from '../binding/addon.js';
import type { WirePeer } from '../binding/operations.js';
import { checkPacked } from '../codec/carried-types.js';
import { decodeItems, decodePayload } from '../codec/decode.js';
import { Encoder, inferType, maxBytes } from '../codec/encode.js';
import { unroundedToPack } from '../codec/transport.js';
import { formOf, isNumeric, typeCodes, type Form } from '../codec/types.js';
import { Typed, type TypeName, type Value, type ValueOfType } from '../codec/values.js';
import { libraryHas } from '../quirks/index.js';
import type { Calls } from '../runtime/calls.js';
import { waitFor } from '../runtime/waits.js';

/** What `dataPack` and `dataUnpack` take last. */
export interface PackOptions extends CallOptions {
  /** The process at the other end, if its libpmix may be of another version. */
  peer?: ProcLike | undefined;
}

/** What `dataUnpack` gives for these types. */
export type Unpacked<Types extends readonly TypeName[]> = {
  -readonly [Index in keyof Types]: ValueOfType<Types[Index]>;
};

const bytesOf = (value: unknown, what: string) => new Encoder({ copyBytes: false }).bytes(value, what);

export function pack(calls: Calls, values: unknown, peer: WirePeer, deadline: Deadline): Promise<Uint8Array> {
  const encoder = new Encoder();
  const arrays = Array.from(checkList(values, 'dataPack', 'values'), (value, index): WireArray => {
    const what = `values[${index}]`;
    const [type, given] =
      value instanceof Typed ? [value.type as string, value.value] : [inferType(value, what), value];
    const { layout, isArray } = formOf(type)!;
    checkPacked(layout.name, what);
    const many = isArray || layout.code === typeCodes.info;
    const items = many ? encoder.bare(`${layout.name}[]`, given, what) : [encoder.bare(type, given, what)];
    return unroundedToPack([layout.code, items]);
  });
  return calls.run('dataPack', [...peer, arrays], deadline);
}

function formToUnpack(type: unknown, index: number): Form {
  const form = typeof type === 'string' ? formOf(type) : undefined;
  if (!form) {
    throw new TypeError(`types[${index}] takes the name of a type, such as 'uint32'; got ${show(type)}`);
  }
  checkPacked(form.layout.name, `types[${index}]`);
  return form;
}

const trialFailures: Record<number, string> = {
  [statusTable.PMIX_ERR_UNPACK_FAILURE]: 'The bytes were not packed as these types.',
  [statusTable.PMIX_ERR_OUT_OF_RESOURCE]: 'Could not fork the process in which the bytes are tried first.',
  [statusTable.PMIX_ERR_TIMEOUT]: 'The forked process in which the bytes are tried first did not finish.',
};

export async function unpack(
  calls: Calls,
  bytes: unknown,
  types: unknown,
  peer: WirePeer,
  deadline: Deadline,
): Promise<Value[]> {
  const forms = Array.from(checkList(types, 'types', 'type names'), formToUnpack);
  const codes = forms.map(({ layout }) => layout.code);
  // Only whole numbers have no length or type code in their bytes.
  const needsTrial =
    libraryHas('unpackTrustsLengths') &&
    forms.some(({ layout }) => !isNumeric(layout) || layout.kind === 'float');
  const started = calls.start('dataUnpack', [...peer, bytesOf(bytes, 'dataUnpack'), codes, needsTrial]);
  const { status, payload } = await waitFor(started, deadline);
  if (status !== 0) {
    const detail = payload && `The bytes end before types[${payload.length}], or hold another type there.`;
    throw deadline.error(status, detail ?? trialFailures[status]);
  }
  return forms.map(({ layout, isArray }, index) => {
    const items = payload![index]!;
    if (isArray || layout.code === typeCodes.info) return decodeItems(layout.code, items);
    if (items.length === 1) return decodePayload(layout.code, items[0]);
    const detail = `${items.length} values were packed for types[${index}]. Ask for '${layout.name}[]'.`;
    throw deadline.error('PMIX_ERR_UNPACK_INADEQUATE_SPACE', detail);
  });
}

/** libpmix's default for the shortest data that it compresses. */
const shortestCompressed = 4096;

export async function compress(
  calls: Calls,
  data: unknown,
  deadline: Deadline,
): Promise<Uint8Array | undefined> {
  const bytes = new Encoder().bytes(data, 'dataCompress');
  const compressed = await calls.run('dataCompress', [bytes], deadline);
  if (compressed || !libraryHas('neverCompresses') || bytes.length < shortestCompressed)
    return compressed ?? undefined;
  // libpmix's form is the length in four bytes, then a zlib stream.
  const length = new Uint8Array(Uint32Array.of(bytes.length).buffer);
  return new Uint8Array(Buffer.concat([length, await waitFor(promisify(deflate)(bytes), deadline)]));
}

export async function decompress(calls: Calls, data: unknown, deadline: Deadline): Promise<Uint8Array> {
  const bytes = bytesOf(data, 'dataDecompress');
  // libpmix trusts the length in the first four bytes, and reads them even if they are not there.
  const length = bytes.length > 4 ? new Uint32Array(Uint8Array.from(bytes.subarray(0, 4)).buffer)[0]! : NaN;
  const restored = length > 0 && length <= maxBytes && (await calls.run('dataDecompress', [bytes], deadline));
  if (restored) return restored;
  const detail = 'These bytes are not what dataCompress makes of at most 1 GiB.';
  throw deadline.error('PMIX_ERR_UNPACK_FAILURE', detail);
}
