// The host's answers to queries.
import type { Proc } from '../base/proc.js';
import { attributeKey, type AttributeName, type DirectivePairs, type Info } from '../codec/attributes.js';
import { typed } from '../codec/values.js';
import type { QueryRequest } from '../server/requests.js';
import type { Host } from './host.js';
import type { Job } from './job.js';
import { spawnDirectives } from './spawn.js';

interface Question {
  host: Host;
  qualifiers: Info;
  /** The job that the qualifiers name, or else the caller's own. */
  job: Job | undefined;
}

const listOfKeys = (names: readonly string[]) =>
  names.map((name) => attributeKey(name as AttributeName)).join(',');
const listOf = (names: Iterable<string>) => [...names].join(',');

function procTable({ host, job }: Question) {
  return job?.ranks.map(({ proc, program, pid, status, state }) => ({
    proc,
    hostname: host.hostname,
    executable: program.executable,
    pid,
    exitCode: status ?? 0,
    state,
  }));
}

function namespaceInfo({ host, qualifiers, job }: Question): DirectivePairs | undefined {
  const jobs = qualifiers.PMIX_NSPACE === undefined ? host.runningJobs() : job && [job];
  return jobs?.map(({ nspace, programs }) => {
    const line = programs.map(({ command, args }) => [command, ...args].join(' ')).join(' : ');
    return ['PMIX_QUERY_NAMESPACE_INFO', { PMIX_NSPACE: nspace, PMIX_CMD_LINE: line }];
  });
}

/** Lists of names are one string with commas, which is what PRRTE gives and so what programs read. */
const answers: Partial<Record<AttributeName, (question: Question) => unknown>> = {
  PMIX_QUERY_NAMESPACES: ({ host }) => listOf(host.runningJobs().map(({ nspace }) => nspace)),
  PMIX_QUERY_NAMESPACE_INFO: namespaceInfo,
  PMIX_QUERY_JOB_STATUS: ({ job }) => job && (job.hasEnded ? job.termination : 'PMIX_OPERATION_IN_PROGRESS'),
  PMIX_QUERY_PROC_TABLE: procTable,
  PMIX_QUERY_LOCAL_PROC_TABLE: procTable,
  // libpmix drops the exit codes from a process table that it sends.
  PMIX_EXIT_CODE: ({ job, qualifiers }) => {
    const rank = qualifiers.PMIX_PROCID?.rank ?? qualifiers.PMIX_RANK;
    return rank === undefined ? (job?.hasEnded ? job.status : undefined) : job?.ranks[rank]?.status;
  },
  PMIX_JOB_SIZE: ({ job }) => job?.ranks.length,
  PMIX_QUERY_NUM_PSETS: ({ host }) => host.psets.members.size,
  PMIX_QUERY_PSET_NAMES: ({ host }) => listOf(host.psets.members.keys()),
  PMIX_QUERY_PSET_MEMBERSHIP: ({ host, qualifiers }) =>
    host.psets.members.get(qualifiers.PMIX_PSET_NAME ?? ''),
  PMIX_QUERY_NUM_GROUPS: ({ host }) => host.groups.members.size,
  PMIX_QUERY_GROUP_NAMES: ({ host }) => listOf(host.groups.members.keys()),
  PMIX_QUERY_GROUP_MEMBERSHIP: ({ host, qualifiers }) =>
    host.groups.members.get(qualifiers.PMIX_GROUP_ID ?? ''),
  PMIX_QUERY_RESOLVE_PEERS: ({ host, qualifiers, job }) => {
    if ((qualifiers.PMIX_HOSTNAME ?? host.hostname).split('.')[0] !== host.hostname.split('.')[0])
      return undefined;
    return (qualifiers.PMIX_NSPACE ? job?.ranks : host.liveRanks())?.map(({ proc }) => proc);
  },
  PMIX_QUERY_RESOLVE_NODE: ({ host, qualifiers, job }) =>
    job || !qualifiers.PMIX_NSPACE ? host.hostname : undefined,
  PMIX_QUERY_ALLOCATION: ({ host }) => [
    ['PMIX_NODE_INFO', typed('info[]', { PMIX_HOSTNAME: host.hostname })],
  ],
  PMIX_SERVER_URI: ({ host }) => host.uri,
  PMIX_QUERY_SPAWN_SUPPORT: () => listOfKeys(spawnDirectives),
  PMIX_QUERY_SUPPORTED_KEYS: () => listOfKeys(Object.keys(answers)),
};

function jobOf(host: Host, caller: Proc, qualifiers: Info): Job | undefined {
  return host.jobs.get(qualifiers.PMIX_NSPACE ?? (qualifiers.PMIX_PROCID ?? caller).nspace);
}

export function answerQueries(host: Host, { proc, queries }: QueryRequest): DirectivePairs {
  return queries.flatMap(({ keys, qualifiers }) => {
    const question = { host, qualifiers, job: jobOf(host, proc, qualifiers) };
    return keys
      .filter((key) => Object.hasOwn(answers, key))
      .map((key) => [key, answers[key as AttributeName]!(question)] as const)
      .filter(([, answer]) => answer !== undefined);
  });
}
