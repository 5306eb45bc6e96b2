import { AssertionError } from 'node:assert';
import { transferOf } from '../base/transfer.js';
import { Typed } from '../codec/values.js';

/** For what passes between a test and its ranks. */
export const transfer = transferOf(
  { Typed, AssertionError },
  { Typed: ({ type, value, flags }: Typed) => Typed.of(type, value, undefined, flags) },
);
