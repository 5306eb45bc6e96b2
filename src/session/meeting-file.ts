// Leaders with no launcher in common find each other through a file. It holds a key, so only its owner can read it.
import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { attempt, isOurs } from '../base/procfs.js';
import { show } from '../base/show.js';
import { poll } from '../base/timers.js';
import type { Address } from '../links/address.js';
import { Context } from './context.js';
import type { FindLeaders } from './join.js';

interface Invitation {
  /** New for each accept, so that a stale file leads nowhere. */
  id: string;
  address: Address;
}

const heading = 'node.pmix.invitation.1\n';
const mostBytes = 65_536;

/** Stands for the other leader in errors, since its name is not known yet. */
const otherLeader = new Proc('the other side', 0);

/** Undefined if there is no such file. */
async function readOwn(file: string, operation: string): Promise<string | undefined> {
  // Opening a named pipe would wait for a writer.
  const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK).catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT' && error.code !== 'ESTALE') throw error;
    },
  );
  if (!handle) return undefined;
  try {
    const stats = await handle.stat();
    if (!isOurs(stats.uid)) {
      const detail = `${show(file)} belongs to another user. Both jobs have to run as the same user.`;
      throw new PmixError('PMIX_ERR_NO_PERMISSIONS', { operation, detail });
    }
    const text = stats.isFile() && stats.size <= mostBytes ? await handle.readFile('utf8') : undefined;
    if (text === '' || text?.startsWith(heading)) return text;
    const detail = `${show(file)} is not a file that accept has written. It has been left as it is; choose another.`;
    throw new PmixError('PMIX_ERR_EXISTS', { operation, detail });
  } finally {
    await handle.close();
  }
}

async function replace(file: string, text: string): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, text, { mode: 0o600, flag: 'wx' });
  await rename(draft, file).finally(() => rm(draft, { force: true }));
}

/** Calls `look` again and again until the other leader has answered, or `look` says that it is in vain. */
async function hasAnswered(
  leaders: Context,
  operation: string,
  signal: AbortSignal,
  look: () => Promise<boolean>,
): Promise<boolean> {
  const { channel } = leaders;
  const stop = new AbortController();
  const isMet = () => channel.isContact(1 - channel.rank);
  const looking = poll(async () => stop.signal.aborted || isMet() || look(), Infinity, false);
  try {
    await Promise.race([leaders.until(operation, isMet, AbortSignal.any([signal, stop.signal])), looking]);
  } finally {
    stop.abort();
    await looking.catch(() => {});
  }
  return isMet();
}

export const acceptThrough =
  (file: string): FindLeaders =>
  async (owner, signal) => {
    const invitation: Invitation = { id: randomUUID(), address: owner.endpoint.address };
    const text = heading + JSON.stringify(invitation);
    await readOwn(file, 'accept');
    await replace(file, text);
    const members = [owner.client.self, otherLeader];
    const leaders = new Context(owner, invitation.id, { members, addresses: [], isForeign: true });
    // Another accept can have taken the file over, and been served.
    const renew = async () => (
      (await readOwn(file, 'accept')) === undefined && (await replace(file, text)),
      false
    );
    try {
      await hasAnswered(leaders, 'accept', signal, renew);
      return leaders;
    } catch (error) {
      leaders.giveUp(error);
      throw error;
    } finally {
      if ((await readOwn(file, 'accept').catch(() => {})) === text) await rm(file, { force: true });
    }
  };

export const connectThrough =
  (file: string): FindLeaders =>
  async (owner, signal) => {
    const read = async () => {
      signal.throwIfAborted();
      const text = await readOwn(file, 'connect');
      const parsed = attempt(() => JSON.parse(text!.slice(heading.length)) as Invitation);
      return typeof parsed?.id === 'string' && Array.isArray(parsed.address?.hosts) ? parsed : undefined;
    };
    for (;;) {
      let invitation: Invitation | undefined;
      await poll(async () => (invitation = await read()) !== undefined, Infinity, false);
      const { id, address } = invitation!;
      if (address.id === owner.endpoint.address.id) {
        const detail = `This very process accepts through ${show(file)}. The two sides have no process in common.`;
        throw new PmixError('PMIX_ERR_BAD_PARAM', { operation: 'connect', detail });
      }
      const members = [otherLeader, owner.client.self];
      const leaders = new Context(owner, id, { members, addresses: [], isForeign: true });
      leaders.channel.knock(0, address);
      const isReplaced = async () => ((await read())?.id ?? id) !== id;
      try {
        if (await hasAnswered(leaders, 'connect', signal, isReplaced)) return leaders;
        leaders.close();
      } catch (error) {
        leaders.giveUp(error);
        // A stale file can name a node that is down.
        if (!((error as Error).cause as NodeJS.ErrnoException | undefined)?.code) throw error;
        await sleep(delays.addressPoll, undefined, { ref: false });
      }
    }
  };
