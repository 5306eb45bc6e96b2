import assert from 'node:assert/strict';
import type { Client } from 'pmix';
import type { RankContext } from 'pmix/testing';

export enum Side {
  Left = 'left',
}

export async function sum(pmix: Client, { rank }: RankContext, base: number): Promise<number> {
  const all = await pmix.allgather('value', base + rank);
  return all.reduce((total, one) => total + one);
}

export function unused(): string {
  return 'No rank runs this.';
}

export default function fail(): void {
  assert.equal(1, 2); // The line of the module.
}
