import { inflateSync } from 'node:zlib';
import { dataTypes } from '../core/generated/constants.js';
import type { WireValue } from '../native.js';

/**
 * PMIx_Put compresses a long string, and only libpmix 4 undoes that on a get. The form is the text's length
 * in four bytes, then a zlib stream. Bytes that are something else stay as they are.
 */
export function uncompressed(wire: WireValue): WireValue {
  if (wire[0] !== dataTypes.PMIX_COMPRESSED_STRING || !wire[1]) return wire;
  try {
    return [dataTypes.PMIX_STRING, inflateSync((wire[1] as Uint8Array).subarray(4)).toString()];
  } catch {
    return wire;
  }
}
