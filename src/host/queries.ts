// The host's answers to queries.
import { ranks } from '../base/generated/constants.js';
import type { Proc } from '../base/proc.js';
import { attributeKey, type AttributeName, type DirectivePairs, type Info } from '../codec/attributes.js';
import { typed } from '../codec/values.js';
import type { QueryRequest } from '../server/handlers.js';
import type { HostJob } from './job.js';
import type { HostNode } from './node.js';
import { spawnDirectives } from './spawn.js';
import type { ProcessTable } from './table.js';

interface HostFacts {
  node: HostNode;
  table: ProcessTable;
  psets: ReadonlyMap<string, readonly Proc[]>;
  groups: ReadonlyMap<string, readonly Proc[]>;
}

interface Question extends HostFacts {
  qualifiers: Info;
  /** The job that the qualifiers name, or else the caller's own. */
  job: HostJob | undefined;
}

const listOfKeys = (names: readonly string[]) =>
  names.map((name) => attributeKey(name as AttributeName)).join(',');
const listOf = (names: Iterable<string>) => [...names].join(',');

function procTable({ node, job }: Question) {
  return job?.ranks.map(({ proc, program, pid, status, state }) => ({
    proc,
    hostname: node.hostname,
    executable: program.executable.toWellFormed(),
    pid,
    exitCode: status ?? 0,
    state,
  }));
}

function namespaceInfo({ table, qualifiers, job }: Question): DirectivePairs | undefined {
  const jobs = qualifiers.PMIX_NSPACE === undefined ? table.runningJobs() : job && [job];
  return jobs?.map(({ nspace, programs }) => {
    const line = programs.map(({ command, args }) => [command, ...args].join(' ')).join(' : ');
    return ['PMIX_QUERY_NAMESPACE_INFO', { PMIX_NSPACE: nspace, PMIX_CMD_LINE: line.toWellFormed() }];
  });
}

/** Lists of names are one string with commas, which is what PRRTE gives and so what programs read. */
const answers: Partial<Record<AttributeName, (question: Question) => unknown>> = {
  PMIX_QUERY_NAMESPACES: ({ table }) => listOf(table.runningJobs().map(({ nspace }) => nspace)),
  PMIX_QUERY_NAMESPACE_INFO: namespaceInfo,
  PMIX_QUERY_JOB_STATUS: ({ job }) => job && (job.isOver ? job.termination : 'PMIX_OPERATION_IN_PROGRESS'),
  PMIX_QUERY_PROC_TABLE: procTable,
  PMIX_QUERY_LOCAL_PROC_TABLE: procTable,
  // libpmix drops the exit codes from a process table that it sends.
  PMIX_EXIT_CODE: ({ job, qualifiers }) => {
    const rank = qualifiers.PMIX_PROCID?.rank ?? qualifiers.PMIX_RANK ?? ranks.PMIX_RANK_WILDCARD;
    if (rank !== ranks.PMIX_RANK_WILDCARD) return job?.ranks[rank]?.status;
    return job?.isOver ? job.status : undefined;
  },
  PMIX_JOB_SIZE: ({ job }) => job?.ranks.length,
  PMIX_QUERY_NUM_PSETS: ({ psets }) => psets.size,
  PMIX_QUERY_PSET_NAMES: ({ psets }) => listOf(psets.keys()),
  PMIX_QUERY_PSET_MEMBERSHIP: ({ psets, qualifiers }) => psets.get(qualifiers.PMIX_PSET_NAME ?? ''),
  PMIX_QUERY_NUM_GROUPS: ({ groups }) => groups.size,
  PMIX_QUERY_GROUP_NAMES: ({ groups }) => listOf(groups.keys()),
  PMIX_QUERY_GROUP_MEMBERSHIP: ({ groups, qualifiers }) => groups.get(qualifiers.PMIX_GROUP_ID ?? ''),
  PMIX_QUERY_RESOLVE_PEERS: ({ node, table, qualifiers, job }) => {
    if ((qualifiers.PMIX_HOSTNAME ?? node.hostname).split('.')[0] !== node.hostname.split('.')[0])
      return undefined;
    return (qualifiers.PMIX_NSPACE ? job?.ranks : table.liveRanks())?.map(({ proc }) => proc);
  },
  PMIX_QUERY_RESOLVE_NODE: ({ node, qualifiers, job }) =>
    job || !qualifiers.PMIX_NSPACE ? node.hostname : undefined,
  PMIX_QUERY_ALLOCATION: ({ node }) => [
    ['PMIX_NODE_INFO', typed('info[]', { PMIX_HOSTNAME: node.hostname })],
  ],
  PMIX_SERVER_URI: ({ node }) => node.uri,
  PMIX_QUERY_SPAWN_SUPPORT: () => listOfKeys(spawnDirectives),
  PMIX_QUERY_SUPPORTED_KEYS: () => listOfKeys(Object.keys(answers)),
};

export function answerQueries({ proc, queries }: QueryRequest, facts: HostFacts): DirectivePairs {
  return queries.flatMap(({ keys, qualifiers }) => {
    const job = facts.table.jobs.get(qualifiers.PMIX_NSPACE ?? (qualifiers.PMIX_PROCID ?? proc).nspace);
    const question = { ...facts, qualifiers, job };
    return keys
      .filter((key) => Object.hasOwn(answers, key))
      .map((key) => [key, answers[key as AttributeName]!(question)] as const)
      .filter(([, answer]) => answer !== undefined);
  });
}
