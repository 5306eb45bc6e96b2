// A job that a communicator spawns finds its parents through its environment, and so needs no launcher's help.
import { checkList } from '../base/checks.js';
import { decodeProc, encodeProc, type Proc, type WireProc } from '../base/proc.js';
import type { Client } from '../client/client.js';
import type { App } from '../codec/apps.js';
import type { DirectiveObject } from '../codec/attributes.js';
import { withDefaults } from '../codec/directives.js';
import type { Address } from '../links/address.js';
import { apart } from '../role/spawn.js';
import { Context } from './context.js';
import { unlessEnded } from './endings.js';
import type { FindLeaders } from './join.js';
import { unanswered } from './launcher.js';

export interface Parents {
  /** The job of the process that has made the spawn. */
  job: string;
  port: string;
  leader: WireProc;
  address: Address;
}

/** PRRTE would not pass these on. */
const linkSettings = ['NODE_PMIX_TRANSPORT', 'NODE_PMIX_INTERFACE', 'NODE_PMIX_UCX'];

/** Resolves to the new job. */
export function spawnChildren(
  { owner: { client }, members, channel }: Context,
  port: string,
  apps: readonly App[],
  directives: DirectiveObject | undefined,
  recoverable: boolean | undefined,
): Promise<Proc> {
  const parents: Parents = {
    job: client.self.nspace,
    port,
    leader: encodeProc(members[0]),
    address: channel.addresses[0]!,
  };
  const settings = Object.fromEntries(linkSettings.map((name) => [name, process.env[name]]));
  const told = (checkList(apps, 'spawn', 'apps such as { command, args, count }') as App[]).map((app) => ({
    ...app,
    env: { ...settings, ...app?.env, NODE_PMIX_PARENTS: JSON.stringify(parents) },
  }));
  return client.spawn(told, withDefaults({ ...apart, PMIX_JOB_RECOVERABLE: recoverable }, directives));
}

/** A job that this one's children start may inherit the variable, which is not meant for it. */
export async function parentsOf(client: Client): Promise<Parents | undefined> {
  const text = process.env['NODE_PMIX_PARENTS'];
  if (text === undefined) return undefined;
  const parents = JSON.parse(text) as Parents;
  const spawner = await client.get(client.self, 'PMIX_PARENT_ID', { PMIX_OPTIONAL: true }).catch(unanswered);
  return spawner && spawner.nspace !== parents.job ? undefined : parents;
}

export const awaitChildren =
  (port: string, job: Proc): FindLeaders =>
  async (owner, signal) => {
    const leaders = new Context(owner, port, {
      members: [owner.client.self, job],
      addresses: [],
      isForeign: false,
    });
    try {
      await unlessEnded(owner.client, [job], 'spawn', (ended) =>
        leaders.until('spawn', () => leaders.channel.isContact(1), AbortSignal.any([signal, ended])),
      );
      return leaders;
    } catch (error) {
      leaders.giveUp(error);
      throw error;
    }
  };

export const callParents =
  ({ port, leader, address }: Parents): FindLeaders =>
  async (owner) => {
    const members = [decodeProc(leader), owner.client.self];
    return new Context(owner, port, {
      members,
      addresses: [address, owner.endpoint.address],
      isForeign: false,
    });
  };
