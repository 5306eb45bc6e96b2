// What a PMI-1 server needs from its launcher, asked of a PMIx one.
import { absent } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { attempt } from '../base/procfs.js';
import type { Client } from '../client/client.js';
import type { Pmi1ServerOptions } from './options.js';
import { resolveApp } from './spawn.js';
import { limits, quote } from './wire.js';

/** Tells the bridges of a spawned job what its store starts with, as JSON. */
export const spawnedVariable = 'NODE_PMIX_PMI1_SPAWNED';

export function readSpawnedValues(text = '{}'): Record<string, string> {
  const values = attempt((): unknown => JSON.parse(text));
  const isObject = values instanceof Object && !Array.isArray(values);
  if (isObject && Object.values(values).every((value) => typeof value === 'string'))
    return values as Record<string, string>;
  throw new Error(
    `${spawnedVariable} is ${quote(text)}, and not the JSON object of strings that a spawn sets.`,
  );
}

/** A namespace as one word. MPICH tells jobs apart by it. */
const storeNameOf = (nspace: string): string => nspace.replace(/[^!-<>-[\]-~]/g, '_').slice(1 - limits.name);

/** The job's name, sizes and real layout. */
export async function describeJob(client: Client) {
  const { self, job, size } = client;
  const local = { PMIX_OPTIONAL: true };
  const universeSize = await client.get(job, 'PMIX_UNIV_SIZE', local).catch(absent);
  const appnum = await client.get(self, 'PMIX_APPNUM', local).catch(absent);
  const hosts = await client.getMany(
    Array.from({ length: size }, (_, rank) => [new Proc(job.nspace, rank), 'PMIX_HOSTNAME'] as const),
  );
  const numbers = new Map([...new Set(hosts)].map((host, number) => [host, number]));
  return {
    name: storeNameOf(job.nspace),
    size,
    universeSize: Math.max(size, universeSize ?? 0),
    appnum: () => appnum ?? 0,
    nodes: hosts.map((host) => numbers.get(host)!),
  };
}

/** Name publishing and spawn. A PMIx process can read and publish the same names. */
export function servicesOf(
  client: Client,
  [bridge, ...bridgeArgs]: readonly [string, ...string[]],
): Pick<Pmi1ServerOptions, 'publish' | 'lookup' | 'unpublish' | 'spawn'> {
  const range = { PMIX_RANGE: 'PMIX_RANGE_SESSION' } as const;
  const lookup = async (service: string) => {
    const found = await client.lookup(service, range).catch(absent);
    return typeof found?.value === 'string' ? found.value : undefined;
  };
  return {
    lookup,
    // MPI wants an error in both of these cases, and PRRTE 3 gives none.
    async publish(service, port) {
      if ((await lookup(service)) !== undefined) throw new Error('service already published');
      await client.publish({ [service]: port }, range);
    },
    async unpublish(service) {
      if ((await lookup(service)) === undefined) throw new Error('service not found');
      await client.unpublish(service, range);
    },
    spawn: ({ apps, values }) =>
      client.spawn(
        apps.map((app) => {
          const { command, cwd } = resolveApp(app, { cwd: process.cwd(), env: process.env });
          const { host } = app.info;
          return {
            command: bridge,
            args: [...bridgeArgs, command, ...app.args],
            count: app.count,
            cwd,
            env: { [spawnedVariable]: JSON.stringify(values) },
            directives: host === undefined ? {} : { PMIX_HOST: host },
          };
        }),
      ),
  };
}
