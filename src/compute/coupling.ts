// The launching process tells two blocks a port by event, until it hears that they have met there.
import { randomUUID } from 'node:crypto';
import { checkOptions, type CallOptions } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { PmixEvent } from '../role/events.js';
import { waitFor } from '../runtime/calls.js';
import type { Communicator } from '../session/communicator.js';
import type { Handle } from '../session/launcher.js';
import { Session } from '../session/session.js';

/** Next to that of the portable bootstrap, far below the codes of applications. */
const eventCode = -1_886_218_617;
const key = 'node.pmix.coupling.1';
const repeatMilliseconds = 200;

interface Message {
  kind: 'request' | 'done';
  port: string;
  /** The namespaces of the side that accepts and of the side that connects. */
  jobs: string[];
}

const send = (pmix: Handle, message: Message) =>
  pmix.notifyEvent(eventCode, 'PMIX_RANGE_SESSION', {
    PMIX_EVENT_DO_NOT_CACHE: true,
    PMIX_EVENT_NON_DEFAULT: true,
    [key]: JSON.stringify(message),
  });

const messageOf = ({ info }: PmixEvent) =>
  typeof info[key] === 'string' ? (JSON.parse(info[key]) as Message) : undefined;

/** One at a time, since blocks that each took another request first would wait for each other. */
let lastRequest: Promise<unknown> = Promise.resolve();

export function requestCoupling(
  pmix: Handle,
  blocks: ReadonlyArray<{ job: Proc }>,
  ended: Promise<never>,
  signal: AbortSignal | undefined,
): Promise<void> {
  ended.catch(() => {});
  const request: Message = {
    kind: 'request',
    port: `coupling-${randomUUID()}`,
    jobs: blocks.map(({ job }) => job.nspace),
  };
  const ask = async () => {
    const answers = pmix.events(eventCode, undefined, { signal });
    let timer: NodeJS.Timeout | undefined;
    const answered = async () => {
      for await (const event of answers) {
        const message = messageOf(event);
        if (message?.kind === 'done' && message.port === request.port) return;
      }
      throw new PmixError('PMIX_ERR_INIT', { operation: 'couple' });
    };
    try {
      await answers.ready;
      await send(pmix, request);
      timer = setInterval(() => void send(pmix, request).catch(() => {}), repeatMilliseconds);
      await Promise.race([answered(), ended]);
    } finally {
      clearInterval(timer);
      await answers.close();
    }
  };
  const asking = lastRequest.then(ask);
  lastRequest = asking.catch(() => {});
  return asking;
}

const portsTaken = new Set<string>();

async function nextRequest({ client }: Session, options: CallOptions | undefined): Promise<Message> {
  for await (const event of client.events(eventCode, undefined, options)) {
    const message = messageOf(event);
    if (message?.kind !== 'request' || !message.jobs.includes(client.job.nspace)) continue;
    if (portsTaken.has(message.port)) continue;
    portsTaken.add(message.port);
    return message;
  }
  throw new PmixError('PMIX_ERR_INIT', { operation: 'acceptCoupling' });
}

/**
 * Waits until this job, a compute block, is coupled with another. All its processes call this, once for each
 * `couple` that names the block. The other block's processes are the result's `remote`.
 */
export async function acceptCoupling(session: Session, options?: CallOptions): Promise<Communicator> {
  if (!(session instanceof Session))
    throw new TypeError(`acceptCoupling takes a Session; got ${show(session)}`);
  const { client } = session;
  const wait = { operation: 'acceptCoupling', signal: checkOptions(options) };
  const own = await session.communicator(await session.group('mpi://WORLD', options), 'coupling', options);
  return own.usedFor(async () => {
    const heard = own.rank === 0 ? await waitFor(nextRequest(session, options), wait) : undefined;
    const request = await own.broadcast(heard, options);
    const [first, second] = request.jobs.map((nspace) => new Proc(nspace)) as [Proc, Proc];
    const both = await (first.equals(client.job)
      ? own.meet('accept', request.port, [second], options)
      : own.meet('connect', request.port, [first], options));
    if (both.rank === 0) await send(client, { ...request, kind: 'done' });
    // Neither block may end before that is on its way.
    await Promise.all([both.barrier(options), own.free(options)]);
    return both;
  });
}
