// For each upcall: from the addon's positional form to the request, and from the handler's result back.
import { checkKey, checkList, checkNspace } from '../base/checks.js';
import { PmixError } from '../base/errors.js';
import { fabricOperations } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { decodeProc, encodeProc, Proc, type WireProc } from '../base/proc.js';
import type { WireApp, WireInfo, WireQuery } from '../binding/addon.js';
import { decodeEnv } from '../codec/apps.js';
import { attributeName } from '../codec/attributes.js';
import { decodeInfo, decodeItems, typedEntries } from '../codec/decode.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import type { ResourceUnit } from '../codec/structs.js';
import { typeCodes } from '../codec/types.js';
import { libraryHas } from '../quirks/index.js';
import { channelsOf } from './channels.js';
import type {
  ClientRequest,
  CredentialResult,
  Handlers,
  PublishedValue,
  SpawnApp,
  WithDirectives,
} from './handlers.js';

/** A status, and the data that its callback takes. */
export type Reply = readonly [status: number, ...data: unknown[]];

type RequestOf<Name extends keyof Handlers> = Parameters<NonNullable<Handlers[Name]>>[0];

export interface Upcall<R> {
  // The addon's arguments follow the directives and the process, and differ for each upcall.
  request(info: WireInfo[], proc: WireProc, ...rest: never[]): R;
  /** The default is a plain success. */
  reply?(result: unknown, request: R): Reply;
}

export function withDirectives(info: readonly WireInfo[] | null): WithDirectives {
  const directives = decodeInfo(info);
  return { directives, rawDirectives: typedEntries(directives) };
}

const fromClient = (info: WireInfo[], proc: WireProc): ClientRequest => ({
  ...withDirectives(info),
  proc: decodeProc(proc),
});

const collective = (info: WireInfo[], _: WireProc, procs: WireProc[]) => ({
  ...withDirectives(info),
  procs: procs.map(decodeProc),
});

/** A collective that has lost a local member is no success, whatever the handler makes of it. */
const localStatus = ({ directives }: WithDirectives): number => directives.PMIX_LOCAL_COLLECTIVE_STATUS ?? 0;

const withKeys = (info: WireInfo[], proc: WireProc, keys: string[]) => ({ ...fromClient(info, proc), keys });

const infoReply = (result: unknown): Reply => [0, encodeDirectives(result)];
const encodeBytes = (result: unknown) => new Encoder({ copyBytes: false }).bytes(result, 'The result');

function decodeApp([command, argv, env, cwd, count, info]: WireApp): SpawnApp {
  return {
    ...withDirectives(info),
    command: command ?? argv[0] ?? '',
    args: argv.slice(1),
    env: decodeEnv(env),
    cwd: cwd ?? undefined,
    count,
  };
}

function encodeFound(result: unknown): unknown[] {
  const encoder = new Encoder();
  return Array.from(checkList(result, 'The result', '{ proc, key, value }'), (entry, index) => {
    const { proc, key, value } = (entry ?? {}) as Partial<PublishedValue>;
    const what = `The result[${index}]`;
    return [
      encodeProc(proc, `${what}.proc`),
      checkKey(key, `${what}.key`),
      encoder.value(value, `${what}.value`),
    ];
  });
}

export const upcalls: { [Name in Exclude<keyof Handlers, 'group'>]: Upcall<RequestOf<Name>> } = {
  clientConnected: { request: fromClient },
  clientFinalized: { request: fromClient },
  abort: {
    request: (info, proc, status: number, message: string | null, targets: WireProc[]) => ({
      ...fromClient(info, proc),
      status,
      message: message ?? '',
      targets: targets.length > 0 ? targets.map(decodeProc) : [new Proc(proc[0])],
    }),
  },
  fence: {
    request: (info, proc, procs: WireProc[], data: Uint8Array) => ({
      ...collective(info, proc, procs),
      data,
    }),
    reply: (result, request) => [localStatus(request), encodeBytes(result ?? request.data)],
  },
  directModex: {
    request: (info, target) => ({ ...withDirectives(info), target: decodeProc(target) }),
    reply(result) {
      if (result === undefined) throw new PmixError('PMIX_ERR_NOT_FOUND');
      return [0, encodeBytes(result)];
    },
  },
  publish: {
    request(info, proc) {
      // libpmix passes values and directives in one list.
      const directives = info.filter(([key]) => key.startsWith('pmix'));
      const values = info.filter(([key]) => !key.startsWith('pmix'));
      return { ...fromClient(directives, proc), data: typedEntries(decodeInfo(values)) };
    },
  },
  lookup: {
    request: withKeys,
    reply(result, { keys }) {
      const found = encodeFound(result);
      if (found.length === 0) throw new PmixError('PMIX_ERR_NOT_FOUND');
      const isPartial = found.length < new Set(keys).size && !libraryHas('partialLookupLosesValues');
      return [isPartial ? statusTable.PMIX_ERR_PARTIAL_SUCCESS : 0, found];
    },
  },
  unpublish: { request: withKeys },
  spawn: {
    request: (info, proc, apps: WireApp[]) => ({ ...fromClient(info, proc), apps: apps.map(decodeApp) }),
    reply: (result) => [0, checkNspace(result, 'The result')],
  },
  connect: { request: collective, reply: (_, request) => [localStatus(request)] },
  disconnect: { request: collective, reply: (_, request) => [localStatus(request)] },
  registerEvents: { request: (info, _, codes: number[]) => ({ ...withDirectives(info), codes }) },
  deregisterEvents: { request: (_info, _proc, codes: number[]) => ({ codes }) },
  notifyEvent: {
    request: (info, source, status: number, range: number) => ({
      ...withDirectives(info),
      status,
      source: decodeProc(source),
      range,
    }),
  },
  query: {
    request: (_, proc, queries: WireQuery[]) => ({
      proc: decodeProc(proc),
      queries: queries.map(([keys, qualifiers]) => ({
        keys: keys.map((key) => attributeName(key) ?? key),
        qualifiers: decodeInfo(qualifiers),
      })),
    }),
    reply(result) {
      const answers = encodeDirectives(result);
      if (answers.length === 0) throw new PmixError('PMIX_ERR_NOT_FOUND');
      return [0, answers];
    },
  },
  toolConnected: {
    request: withDirectives,
    reply(result) {
      const proc = encodeProc(result, 'The result');
      checkNspace(proc[0], "The tool's nspace");
      return [0, proc];
    },
  },
  log: { request: (info, proc, data: WireInfo[]) => ({ ...fromClient(info, proc), data: decodeInfo(data) }) },
  allocate: {
    request: (info, proc, action: number) => ({ ...fromClient(info, proc), action }),
    reply: infoReply,
  },
  jobControl: {
    request: (info, proc, targets: WireProc[]) => ({
      ...fromClient(info, proc),
      targets: targets.map(decodeProc),
    }),
    reply: infoReply,
  },
  monitor: {
    request: (info, proc, monitor: WireInfo[], status: number) => ({
      ...fromClient(info, proc),
      monitor: decodeInfo(monitor),
      status,
    }),
    reply: infoReply,
  },
  getCredential: {
    request: fromClient,
    reply(result) {
      const { credential, info } = (result ?? {}) as Partial<CredentialResult>;
      return [0, new Encoder().bytes(credential, "The result's credential"), encodeDirectives(info)];
    },
  },
  validateCredential: {
    request: (info, proc, credential: Uint8Array) => ({ ...fromClient(info, proc), credential }),
    reply: infoReply,
  },
  iofPull: {
    request: (info, _, sources: WireProc[], channels: number) => ({
      ...withDirectives(info),
      sources: sources.map(decodeProc),
      channels: channelsOf(channels),
    }),
  },
  pushStdin: {
    request: (info, proc, targets: WireProc[], data: Uint8Array) => ({
      ...fromClient(info, proc),
      targets: targets.map(decodeProc),
      data,
    }),
  },
  fabric: {
    request: (info, proc, operation: number) => ({
      ...fromClient(info, proc),
      operation: operation === fabricOperations.PMIX_FABRIC_UPDATE_INFO ? 'update' : 'request',
    }),
    reply: infoReply,
  },
  sessionControl: {
    request: (info, proc, sessionId: number) => ({ ...fromClient(info, proc), sessionId }),
    reply: infoReply,
  },
  resourceBlock: {
    request: (info, proc, action: number, name: string | null, units: unknown[]) => ({
      ...fromClient(info, proc),
      action,
      name: name ?? '',
      units: decodeItems(typeCodes.resourceUnit, units) as ResourceUnit[],
    }),
  },
};
