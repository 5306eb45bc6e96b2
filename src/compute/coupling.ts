// The launching process tells two blocks a port by event, until it hears that they have met there.
import { randomUUID } from 'node:crypto';
import { checkKey, checkList, checkNspace } from '../base/checks.js';
import { Deadline, type CallOptions } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { native } from '../binding/addon.js';
import { Protocol } from '../role/protocol.js';
import { waitFor } from '../runtime/waits.js';
import type { Communicator } from '../session/communicator.js';
import type { Handle } from '../session/launcher.js';
import { Session } from '../session/session.js';

interface Message {
  kind: 'request' | 'done';
  port: string;
  /** The namespaces of the side that accepts and of the side that connects. */
  jobs: string[];
}

/** The code is next to that of the portable bootstrap. */
const coupling = new Protocol<Message>(-1_886_218_617, 'node.pmix.coupling.1', ({ port, jobs }) =>
  Boolean(checkKey(port) && checkList(jobs, 'jobs', 'names').map((job) => checkNspace(job)).length === 2),
);

const send = (pmix: Handle, message: Message) =>
  pmix.notifyEvent(coupling.code, 'PMIX_RANGE_SESSION', coupling.write(message));

export function requestCoupling(
  pmix: Handle,
  blocks: ReadonlyArray<{ job: Proc }>,
  ended: Promise<never>,
  deadline: Deadline,
): Promise<void> {
  ended.catch(() => {});
  const request: Message = {
    kind: 'request',
    port: `coupling-${randomUUID()}`,
    jobs: blocks.map(({ job }) => job.nspace),
  };
  const ask = async () => {
    const answers = pmix.events(coupling.code, undefined, { signal: deadline.signal });
    let timer: NodeJS.Timeout | undefined;
    const answered = async () => {
      for await (const event of answers) {
        const message = coupling.read(event);
        if (message?.kind === 'done' && message.port === request.port) return;
      }
      throw deadline.error('PMIX_ERR_INIT');
    };
    try {
      await answers.ready;
      await send(pmix, request);
      timer = setInterval(() => void send(pmix, request).catch(() => {}), delays.couplingRepeat);
      await Promise.race([answered(), ended]);
    } finally {
      clearInterval(timer);
      await answers.close();
    }
  };
  // One at a time, since blocks that each took another request first would wait for each other.
  return pmix.runtime.lanes.inTurn('couplings', deadline, ask);
}

async function nextRequest({ client }: Session, deadline: Deadline): Promise<Message> {
  for await (const event of client.events(coupling.code, undefined, { signal: deadline.signal })) {
    const message = coupling.read(event);
    if (message?.kind !== 'request' || !message.jobs.includes(client.job.nspace)) continue;
    // A request is repeated until it has been answered.
    if (native.count(`requests ${message.port}`, 1) === 1) return message;
  }
  throw deadline.error('PMIX_ERR_INIT');
}

/**
 * Waits until this job, a compute block, is coupled with another. All its processes call this, once for each
 * `couple` that names the block. The other block's processes are the result's `remote`.
 */
export async function acceptCoupling(session: Session, options?: CallOptions): Promise<Communicator> {
  if (!(session instanceof Session))
    throw new TypeError(`acceptCoupling takes a Session; got ${show(session)}`);
  const { client } = session;
  const deadline = new Deadline('acceptCoupling', options);
  const own = await session.communicator(await session.group('mpi://WORLD', options), 'coupling', options);
  return own.usedFor(async () => {
    const heard = own.rank === 0 ? await waitFor(nextRequest(session, deadline), deadline) : undefined;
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
