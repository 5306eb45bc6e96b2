// What communicators would use on this node, for `pmix doctor`.
import { delays } from '../base/delays.js';
import { atMost } from '../base/timers.js';
import type { Wire } from './frame.js';
import { chooseTransport, reaches, type Reach, type Ucx } from './ucx-addon.js';
import { UcxEngine } from './ucx-engine.js';

export interface Transports {
  withinNode: Wire['transport'];
  betweenNodes: Wire['transport'];
  ucx: { path: string; version: string } | undefined;
  /** Why either is not UCX. */
  reason: string | undefined;
}

/** Resolves to what has gone wrong, if anything, in a link from this process to itself. */
async function faultOf(ucx: Ucx, reach: Reach): Promise<string | undefined> {
  const engine = new UcxEngine(ucx);
  try {
    const [a, b] = [engine.open(reach), engine.open(reach)];
    const trial = Promise.all([a.connect(b.address, b.id), b.connect(a.address, a.id)]);
    return (await atMost(delays.ucxTrial, trial, true)) ? undefined : 'UCX did not carry a first message';
  } catch (error) {
    return (error as Error).message;
  } finally {
    engine.stop();
  }
}

/** Throws what a communicator would, for a transport that is forced and missing. */
export async function surveyTransports(): Promise<Transports> {
  const { ucx } = chooseTransport('Choosing a transport');
  if (typeof ucx === 'string') return { withinNode: 'tcp', betweenNodes: 'tcp', ucx: undefined, reason: ucx };
  const near = await faultOf(ucx, reaches.sharedMemory);
  const far = ucx.far === undefined ? 'this node has no RDMA device' : await faultOf(ucx, ucx.far);
  return {
    withinNode: near ? 'tcp' : 'ucx',
    betweenNodes: far ? 'tcp' : 'ucx',
    ucx: { path: ucx.path, version: ucx.version },
    reason: near ?? far,
  };
}
