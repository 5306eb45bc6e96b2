// `pmix psets`: process sets and groups with their members.
import { parseArgs } from 'node:util';
import { hasCode } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { Tool } from '../tool/tool.js';
import { chosenJob, commonOptions, patience, printHelp, serverHelp, withTool } from './attach.js';
import { json, printLine, table } from './print.js';

const usage = `Usage: pmix psets [NAME...] [--json]

Lists the process sets and groups that a running launcher knows, or those with these names.

  --json            one array of { name, kind, members }

${serverHelp}

Examples:
  pmix psets
  pmix psets ocean --json | jq '.[0].members[].rank'`;

interface Named {
  name: string;
  kind: 'set' | 'group';
  members: Proc[];
}

/** A launcher may have no groups, and a set may go between two questions. */
const orNone = <T>(asked: Promise<T[]>): Promise<T[]> =>
  asked.catch((error: unknown) => {
    if (hasCode(error, 'PMIX_ERR_NOT_FOUND', 'PMIX_ERR_NOT_SUPPORTED')) return [];
    throw error;
  });

/** A group has each process of a wildcard for a member. */
async function expand(tool: Tool, members: Proc[]): Promise<Proc[]> {
  const each = members.map(async (member) => {
    const rows = member.isWildcard ? await orNone(tool.processes(member, patience())) : [];
    return rows.length > 0 ? rows.map(({ nspace, rank }) => new Proc(nspace, rank)) : [member];
  });
  return (await Promise.all(each)).flat();
}

async function gather(tool: Tool, wanted: (name: string) => boolean): Promise<Named[]> {
  const [sets, groups] = await Promise.all([tool.psets(patience()), orNone(tool.groups(patience()))]);
  const describe = async (name: string, kind: Named['kind']) => {
    const asked = kind === 'set' ? tool.psetMembers(name, patience()) : tool.groupMembers(name, patience());
    return { name, kind, members: await expand(tool, await orNone(asked)) };
  };
  const all = await Promise.all([
    ...sets.filter(wanted).map((name) => describe(name, 'set')),
    ...groups.filter(wanted).map((name) => describe(name, 'group')),
  ]);
  return all.filter(({ members }) => members.length > 0);
}

/** As in `job:0-3,8 other:1`, in the members' own order. */
function abbreviate(members: Proc[]): string {
  const pieces = members.map(({ nspace, rank, isWildcard }, at) => {
    const [before, after] = [members[at - 1], members[at + 1]].map((other) =>
      other?.nspace === nspace ? other.rank : NaN,
    );
    if (before === rank - 1) return after === rank + 1 ? '' : `-${rank}`;
    return `${Number.isNaN(before) ? ` ${nspace}:` : ','}${isWildcard ? '*' : rank}`;
  });
  return pieces.join('').trimStart();
}

export async function main(args: string[]): Promise<number> {
  const { values, positionals: names } = parseArgs({ args, options: commonOptions, allowPositionals: true });
  if (values.help) return printHelp(usage);
  return withTool(values, async (tool) => {
    const job = chosenJob(tool, values);
    const all = await gather(tool, (name) => names.length === 0 || names.includes(name));
    const found = all.filter(
      ({ members }) => job === undefined || members.some(({ nspace }) => nspace === job),
    );
    const missing = names.find((name) => !found.some((one) => one.name === name));
    if (missing !== undefined) throw new Error(`There is no process set or group ${show(missing)}.`);
    const rows = found.map(({ name, kind, members }) => [name, kind, members.length, abbreviate(members)]);
    await printLine(values.json ? json(found) : table([['NAME', 'KIND', 'SIZE', 'MEMBERS'], ...rows]));
  });
}
