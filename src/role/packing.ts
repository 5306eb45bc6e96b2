// Values as bytes, in the form that PMIx_Data_pack and PMIx_Data_compress give a C program.
import type { CallOptions } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { checkList, type ProcLike } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireArray, WireProc } from '../binding/addon.js';
import { checkPacked, unpackCanCrash } from '../codec/carried-types.js';
import { decodeItems, decodePayload } from '../codec/decode.js';
import { Encoder, inferType, maxBytes } from '../codec/encode.js';
import { unroundedToPack } from '../codec/transport.js';
import { formOf, typeCodes, type Form } from '../codec/types.js';
import { Typed, type TypeName, type Value, type ValueOfType } from '../codec/values.js';
import { call, start, waitFor, type Wait } from '../runtime/calls.js';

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

export function pack(values: unknown, peer: WireProc | null, wait: Wait): Promise<Uint8Array> {
  const encoder = new Encoder();
  const arrays = Array.from(checkList(values, 'dataPack', 'values'), (value, index): WireArray => {
    const what = `values[${index}]`;
    const [type, given] =
      value instanceof Typed ? [value.type as string, value.value] : [inferType(value, what), value];
    const { layout, isArray } = formOf(type)!;
    checkPacked(layout.name, what);
    const many = isArray || layout.code === typeCodes.info;
    const items = many ? encoder.bare(`${layout.name}[]`, given, what) : [encoder.bare(type, given, what)];
    return unroundedToPack([layout.code, items as unknown[]]);
  });
  return call('dataPack', [peer, arrays], wait);
}

function formToUnpack(type: unknown, index: number): Form {
  const form = typeof type === 'string' ? formOf(type) : undefined;
  if (!form) {
    throw new TypeError(`types[${index}] takes the name of a type, such as 'uint32'; got ${show(type)}`);
  }
  checkPacked(form.layout.name, `types[${index}]`);
  return form;
}

export async function unpack(
  bytes: unknown,
  types: unknown,
  peer: WireProc | null,
  wait: Wait,
): Promise<Value[]> {
  const forms = Array.from(checkList(types, 'types', 'type names'), formToUnpack);
  const args = [
    peer,
    bytesOf(bytes, 'dataUnpack'),
    forms.map(({ layout }) => layout.code),
    unpackCanCrash(forms),
  ];
  const { status, payload } = await waitFor(start<unknown[][] | null>('dataUnpack', args), wait);
  const { operation } = wait;
  if (status !== 0) {
    const detail = payload && `The bytes end before types[${payload.length}], or hold another type there.`;
    throw new PmixError(status, { operation, detail: detail ?? 'The bytes were not packed as these types.' });
  }
  return forms.map(({ layout, isArray }, index) => {
    const items = payload![index]!;
    if (isArray || layout.code === typeCodes.info) return decodeItems(layout.code, items);
    if (items.length === 1) return decodePayload(layout.code, items[0]);
    const detail = `${items.length} values were packed for types[${index}]. Ask for '${layout.name}[]'.`;
    throw new PmixError('PMIX_ERR_UNPACK_INADEQUATE_SPACE', { operation, detail });
  });
}

export async function decompress(data: unknown, wait: Wait): Promise<Uint8Array> {
  const bytes = bytesOf(data, 'dataDecompress');
  // libpmix trusts the length in the first four bytes, and reads them even if they are not there.
  const length = bytes.length > 4 ? new Uint32Array(Uint8Array.from(bytes.subarray(0, 4)).buffer)[0]! : NaN;
  const restored =
    length > 0 && length <= maxBytes && (await call<Uint8Array | null>('dataDecompress', [bytes], wait));
  if (restored) return restored;
  const detail = 'These bytes are not what dataCompress makes of at most 1 GiB.';
  throw new PmixError('PMIX_ERR_UNPACK_FAILURE', { operation: wait.operation, detail });
}
