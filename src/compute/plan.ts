// From applications and nodes to the arguments of a spawn, or to the reason why they do not fit.
import { PmixError } from '../base/errors.js';
import { show } from '../base/show.js';
import type { StatusName } from '../base/statuses.js';
import type { App } from '../codec/apps.js';
import type { DirectiveObject } from '../codec/attributes.js';
import { freeSlots, type Allocation } from './allocation.js';
import { ruleOf, type Application } from './description.js';

export interface Plan {
  apps: App[];
  directives: DirectiveObject;
}

const refuse = (code: StatusName, detail: string) => new PmixError(code, { operation: 'launch', detail });

const objects = { perPackage: 'package', perCore: 'core' } as const;

function mappingOf(application: Application): { map: string; bind: string } {
  const { rule, number } = ruleOf(application);
  if (rule === 'count' || rule === 'perNode') return { map: 'node', bind: 'none' };
  return { map: `ppr:${number}:${objects[rule]}`, bind: `${objects[rule]}:overload-allowed` };
}

/** As evenly as `room` allows. Undefined if it is too small. */
function spread(count: number, room: readonly number[]): number[] | undefined {
  const shares = room.map(() => 0);
  const order = [...room.keys()].sort((a, b) => (room[a] === room[b] ? b - a : room[a]! - room[b]!));
  let rest = count;
  for (const [done, node] of order.entries()) {
    shares[node] = Math.min(room[node]!, Math.floor(rest / (order.length - done)));
    rest -= shares[node];
  }
  return rest === 0 ? shares : undefined;
}

/** How many processes of each application go on each node; undefined for those that the launcher counts. */
function place(applications: readonly Application[], { nodes }: Allocation, oversubscribe: boolean) {
  const room = nodes.map((node) => (oversubscribe ? Infinity : freeSlots(node)));
  const placed = new Map<Application, number[]>();
  const isFree = (application: Application) => Number(ruleOf(application).rule === 'count');
  // Those with no choice of node come first.
  for (const application of applications.toSorted((a, b) => isFree(a) - isFree(b))) {
    const { rule, number } = ruleOf(application);
    if (rule !== 'count' && rule !== 'perNode' && !nodes.every(({ topology }) => topology)) continue;
    const shares =
      rule === 'count'
        ? spread(number, room)
        : nodes.map(({ topology }) => number * (rule === 'perNode' ? 1 : topology![rule]));
    if (!shares || shares.some((share, node) => share > room[node]!)) {
      const detail =
        `The application ${show(application.name)} has ${rule} ${number}, and the slots left for it are ` +
        `${show(nodes.map(({ host }, node) => `${host}:${room[node]}`))}. The option oversubscribe lifts the limit.`;
      throw refuse('PMIX_ERR_OUT_OF_RESOURCE', detail);
    }
    for (const [node, share] of shares.entries()) room[node]! -= share;
    placed.set(application, shares);
  }
  return placed;
}

function checkExpressible(applications: readonly Application[], { maps }: Allocation): void {
  const bound = applications.find((application) => mappingOf(application).bind !== 'none');
  if (!bound || maps === 'application') return;
  const asks = `The application ${show(bound.name)} gives ${ruleOf(bound).rule}, and this launcher`;
  if (maps === 'nothing') {
    throw refuse('PMIX_ERR_NOT_SUPPORTED', `${asks} does not bind processes. Give count or perNode.`);
  }
  if (applications.some((application) => mappingOf(application).map !== mappingOf(bound).map)) {
    const advice = 'Give all applications the same, or launch them as blocks of their own.';
    throw refuse('PMIX_ERR_NOT_SUPPORTED', `${asks} takes one such rule for a whole job. ${advice}`);
  }
}

export function plan(
  name: string,
  applications: readonly Application[],
  allocation: Allocation,
  oversubscribe: boolean,
): Plan {
  checkExpressible(applications, allocation);
  const { nodes, maps } = allocation;
  const placed = place(applications, allocation, oversubscribe);
  const mappings = applications.map(mappingOf);
  const isUniform = mappings.every(({ map }) => map === mappings[0]!.map);
  const slotsAreSecret =
    maps !== 'nothing' && !oversubscribe && nodes.some(({ slots }) => slots === undefined);

  const apps = applications.map((application, index): App => {
    const { command, args, env, cwd } = application;
    const shares = placed.get(application);
    const launcherSpreads = !shares || (slotsAreSecret && ruleOf(application).rule === 'count');
    const hosts = nodes.flatMap(({ host }, node) =>
      launcherSpreads ? `${host}:*` : shares[node] ? `${host}:${shares[node]}` : [],
    );
    const { map, bind } = mappings[index]!;
    return {
      ...{ command, args, cwd },
      env: { ...env, NODE_PMIX_APPLICATION: application.name },
      count: shares?.reduce((sum, share) => sum + share) ?? 0,
      directives: {
        PMIX_PSET_NAME: name,
        PMIX_HOST: hosts.join(','),
        ...(!isUniform && { PMIX_MAPBY: map, PMIX_BINDTO: bind }),
      },
    };
  });
  if (maps === 'nothing') return { apps, directives: {} };
  const { map, bind } = isUniform ? mappings[0]! : { map: 'node', bind: 'none' };
  return {
    apps,
    directives: { PMIX_MAPBY: `${map}:${oversubscribe ? '' : 'no'}oversubscribe`, PMIX_BINDTO: bind },
  };
}
