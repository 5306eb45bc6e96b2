// Between nodes, Slurm 22.05 to 26.05 sends the first process of a fence in place of each of the others, so
// only a fence over the wildcard works there (test/upstream/slurm-listed-fence.c). A list of the whole job
// becomes the wildcard. For part of a job, each member puts a mark and asks for the others' until they are there.
import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ranks, scopes } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { Proc } from '../base/proc.js';
import { native, type WireProc } from '../binding/addon.js';
import { decodeValue } from '../codec/decode.js';
import { encodeDirectives } from '../codec/encode.js';
import { typeCodes } from '../codec/types.js';
import { isSlurmStep } from '../quirks/slurm.js';
import { encodeWanted, readOne, valueOrThrow } from '../role/get.js';
import type { Outcome } from '../runtime/calls.js';
import { commit, put } from '../runtime/puts.js';

const milliseconds = {
  longestPause: 50,
  /** Slurm never answers for a node whose tasks have all ended, so silence is the only sign of that. */
  silence: 5000,
};

/** Gets that one member has under way at once. */
const batch = 32;

/** Undefined unless this is a job step on several nodes. */
let step: { nspace: string; size: number; neighbours: Set<number> } | undefined;

export async function learnSlurmStep(self: Proc, size: number): Promise<void> {
  if (!isSlurmStep(self)) return;
  const wanted = encodeWanted(new Proc(self.nspace), 'PMIX_LOCAL_PEERS');
  const listed = decodeValue(valueOrThrow(await readOne(wanted, []), wanted, 'init')) as string;
  const neighbours = new Set(listed.split(',').map(Number));
  if (neighbours.size < size) step = { nspace: self.nspace, size, neighbours };
}

const inStep = (procs: readonly WireProc[]) => procs.every(([nspace]) => nspace === step?.nspace);
const hasWildcard = (procs: readonly WireProc[]) =>
  procs.some(([, rank]) => rank === ranks.PMIX_RANK_WILDCARD);
const isRemote = ([, rank]: WireProc) => !step?.neighbours.has(rank);

/** Takes distinct procs, and gives the form in which a fence over them works. */
export function forSlurmFence(procs: WireProc[]): WireProc[] {
  const isWholeJob = step && inStep(procs) && (procs.length === step.size || hasWildcard(procs));
  return isWholeJob ? [[step!.nspace, ranks.PMIX_RANK_WILDCARD]] : procs;
}

/** Whether a fence is over part of a job and several nodes. All its members find the same. */
export const needsMarks = (procs: readonly WireProc[]): boolean =>
  step !== undefined && inStep(procs) && !hasWildcard(procs) && procs.some(isRemote);

async function ask(proc: WireProc, key: string): Promise<number> {
  // The server would hold a get to a neighbour, and with it this process's other gets to that one.
  const info = encodeDirectives({ PMIX_IMMEDIATE: !isRemote(proc) || undefined });
  const found = await readOne({ proc, attribute: { name: key, key, types: undefined } }, info);
  return typeof found === 'number' ? found : 0;
}

function askUnlessGone(proc: WireProc, key: string): Promise<number> {
  return new Promise<number>((resolve, reject) => {
    const timer = setTimeout(resolve, milliseconds.silence, 0).unref();
    void ask(proc, key)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** Puts the mark `key`, and gives a status once all of `procs` have. The caller's wait keeps Node alive. */
async function exchangeMarks(procs: readonly WireProc[], key: string, look: typeof ask): Promise<number> {
  put(scopes.PMIX_GLOBAL, key, [typeCodes.double, 1]);
  await commit('fence');
  const isLate = (status: number) =>
    status === statusTable.PMIX_ERR_NOT_FOUND || status === statusTable.PMIX_ERR_TIMEOUT;
  let missing = procs;
  let pause = 1;
  while (missing.length > 0) {
    const asked = missing.slice(0, batch);
    const statuses = await Promise.all(asked.map((proc) => look(proc, key)));
    const failure = statuses.find((status) => status !== 0 && !isLate(status));
    if (failure !== undefined) return failure;
    const late = asked.filter((_, at) => statuses[at] !== 0);
    missing = [...late, ...missing.slice(batch)];
    if (late.length === 0) continue;
    await sleep(pause, undefined, { ref: false });
    pause = Math.min(pause * 2, milliseconds.longestPause);
  }
  return 0;
}

/** Fetching a mark brings all that its owner has committed, so this also collects data. */
export async function fenceByMarks(procs: readonly WireProc[]): Promise<Outcome> {
  // Each mark is a new key: nothing stale can be cached under it, and the ds21 store takes no key twice.
  const series = `node.fence.${hash('sha1', procs.join(), 'base64url').slice(0, 12)}`;
  const mark = `${series}.${native.count(series, 1)}`;
  const status = await exchangeMarks(procs, mark, ask);
  // Nobody may end before the other nodes have fetched its mark. One that has ended had fetched them all.
  if (status === 0) await exchangeMarks(procs.filter(isRemote), `${mark}.seen`, askUnlessGone);
  return { status, payload: null };
}
