// The calls that work although members have ended or left. Each is for a caller whose turn it is.
import { Context, isLoss, refuseContext } from './context.js';
import { idOf } from './ids.js';
import type { Verdict } from './messaging/channel.js';
import { callsDiffer, memberFailed, type Claim } from './messaging/errors.js';

/** Begins as any collective does, to meet members that are in another call or are leaving. */
async function begin(context: Context, operation: string, flag: boolean): Promise<Verdict> {
  await context.collect({ operation, kind: operation }).catch((error: unknown) => {
    if (!isLoss(error)) throw error;
  });
  const verdict = await context.agreement.run(operation, flag);
  if (verdict.claims.length > 1) throw callsDiffer(verdict.claims as [Claim, Claim], operation);
  return verdict;
}

export const agree = async (context: Context, flag: boolean): Promise<boolean> =>
  (await begin(context, 'agree', flag)).flag;

const idAfter = (context: Context, tag: string) => idOf(tag, context.id, 'shrink', context.agreement.round);

export const shrink = (context: Context, tag: string): Promise<Context> =>
  openSurvivors(context, tag).catch((error: unknown) => {
    // Its ballot may have counted.
    if (context.channel.closedBy) refuseContext(context.owner, idAfter(context, tag), error);
    throw error;
  });

/** A member can die while the new context opens, for some in time and for others not. So they agree on that too. */
async function openSurvivors(context: Context, tag: string): Promise<Context> {
  const { owner, members, agreement } = context;
  for (let verdict = await begin(context, 'shrink', true); ;) {
    const absent = new Set(verdict.absent);
    const ranks = [...members.keys()].filter((rank) => !absent.has(rank));
    const shrunk = new Context(owner, idAfter(context, tag), context.membership(ranks));
    const [opening] = await Promise.allSettled([shrunk.open('shrink')]);
    try {
      verdict = await agreement.run('shrink', opening.status === 'fulfilled');
    } catch (error) {
      shrunk.giveUp(error);
      throw error;
    }
    if (verdict.flag) return shrunk;
    const failure =
      opening.status === 'rejected' ? (opening.reason as Error) : shrunk.channel.obstacle('shrink');
    shrunk.close();
    // No further member has gone, so another try would fail too.
    if (verdict.absent.length === absent.size) throw failure ?? memberFailed(shrunk.members, 'shrink');
  }
}
