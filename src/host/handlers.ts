// Routes libpmix's requests to the parts of the host.
import { PmixError } from '../base/errors.js';
import type { Handlers } from '../server/handlers.js';
import type { CollectiveRequest, LogRequest, PushStdinRequest } from '../server/requests.js';
import { abort, controlJobs } from './control.js';
import { checkParticipants } from './groups.js';
import type { Host } from './host.js';
import { answerQueries } from './queries.js';
import { spawnJob } from './spawn.js';

async function log(host: Host, { proc, data }: LogRequest): Promise<void> {
  const job = host.jobs.get(proc.nspace);
  const texts = { stdout: data.PMIX_LOG_STDOUT, stderr: data.PMIX_LOG_STDERR };
  if (!job || (texts.stdout ?? texts.stderr) === undefined) throw new PmixError('PMIX_ERR_NOT_SUPPORTED');
  for (const stream of ['stdout', 'stderr'] as const) {
    if (texts[stream]) await job.write({ ...proc, stream, data: Buffer.from(texts[stream]) });
  }
}

async function pushStdin(host: Host, { targets, data, directives }: PushStdinRequest): Promise<void> {
  const readers = (targets.length > 0 ? host.ranksOf(targets) : host.liveRanks()).filter(
    ({ stdin }) => stdin,
  );
  if (readers.length === 0) throw new PmixError('PMIX_ERR_NOT_FOUND');
  const write = (bytes: Uint8Array) => Promise.all(readers.map((rank) => rank.writeInput(bytes)));
  await write(data);
  if (directives.PMIX_IOF_COMPLETE) await write(new Uint8Array());
}

export function handlersOf(host: Host): Handlers {
  // All participants are on this node, so by now libpmix has heard from them all.
  const complete = (request: CollectiveRequest) => {
    checkParticipants(request);
    if (host.expand(request.procs).some((proc) => host.groups.isGone(proc))) {
      throw new PmixError('PMIX_ERR_PARTIAL_SUCCESS');
    }
  };
  return {
    clientConnected: ({ proc }) => {
      const rank = host.rank(proc);
      rank?.connected();
      if (rank) host.libraries.connected(rank);
      host.jobs.get(proc.nspace)?.watchAbsence();
    },
    clientFinalized: ({ proc }) => {
      host.rank(proc)?.finalized();
      host.tools.detached(proc);
    },
    abort: (request) => abort(host, request),
    fence: complete,
    connect: complete,
    disconnect: checkParticipants,
    // libpmix asks only for what it does not have, and there is no other node to have it.
    directModex: () => {
      throw new PmixError('PMIX_ERR_NOT_FOUND');
    },
    publish: ({ proc, data, directives }) => host.published.publish(proc, data, directives),
    lookup: ({ proc, keys, directives }) => host.published.lookup(proc, keys, directives),
    unpublish: ({ proc, keys, directives }) => void host.published.unpublish(proc, keys, directives),
    spawn: (request) => spawnJob(host, request),
    registerEvents: () => {},
    deregisterEvents: () => {},
    notifyEvent: (request) => host.groups.observe(request),
    query: (request) => answerQueries(host, request),
    toolConnected: (request) => host.tools.attach(request),
    log: (request) => log(host, request),
    jobControl: (request) => controlJobs(host, request),
    iofPull: (request) => host.tools.pull(request),
    pushStdin: (request) => pushStdin(host, request),
    group: (request) => host.groups.handle(request),
  };
}
