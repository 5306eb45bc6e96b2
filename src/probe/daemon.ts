// The program that a tool has started on a job's nodes. It ends when its line to the tool does.
import { hostname, networkInterfaces } from 'node:os';
import { delays } from '../base/delays.js';
import { exactEnvironment } from '../base/inherited.js';
import { family, statusOf } from '../base/procfs.js';
import { mayExecute, pathsToTry } from '../base/programs.js';
import { show } from '../base/show.js';
import { trySignal } from '../base/signals.js';
import { atMost, poll } from '../base/timers.js';
import { Child } from '../binding/child.js';
import type { OutputSink } from '../binding/child-output.js';
import { connected, dial, fromVariable, type Line } from '../remote/line.js';
import type { DaemonProgram, FromDaemon, Orders, ToDaemon } from './orders.js';
import { Probe, ranksAskedFor, type Question } from './probe.js';
import { daemonVariable, Processes } from './ranks.js';

type ToTool = Line<ToDaemon, FromDaemon>;

function callTool({ key, port, node, hosts: [near, ...far] }: Orders): Promise<ToTool> {
  // Nodes can have an address in common, such as that of a bridge for containers.
  const own = Object.values(networkInterfaces()).flatMap((all = []) => all.map(({ address }) => address));
  const hosts = [...(node === hostname() ? [near!] : []), ...far.filter((host) => !own.includes(host))];
  return dial(key, async () => {
    const attempts = hosts.map((host) =>
      connected({ host, port, keepAlive: true, keepAliveInitialDelay: delays.linkProbe }),
    );
    const first = await Promise.any(attempts);
    for (const attempt of attempts)
      attempt.then(
        (other) => other === first || other.destroy(),
        () => {},
      );
    return first;
  });
}

/** A launcher waits for its daemons, so one must not last longer than the ranks, even if its tool is stopped. */
function endWithRanks(line: ToTool, question: () => Question): void {
  let pids: number[] = [];
  setInterval(() => {
    if (!pids.some(statusOf)) pids = ranksAskedFor(question(), new Processes()).map(({ pid }) => pid);
    if (pids.length === 0) void line.send({ type: 'vacated' }).then(() => line.input.destroy());
  }, delays.daemonBeat.every);
}

async function answerQuestions(line: ToTool, jobs: string[] | undefined): Promise<void> {
  const probe = new Probe();
  let isWanted = false;
  let [latest, answering]: [Question | undefined, unknown] = [undefined, undefined];
  const answer = async (question: Question) => {
    const beat = setInterval(() => void line.send({ type: 'busy' }), delays.daemonBeat.every);
    const sightings = await probe.answer(question, () => isWanted).finally(() => clearInterval(beat));
    await line.send({ type: 'answer', sightings });
  };
  line.onMessage = (message) => {
    isWanted = message.type === 'question';
    if (message.type === 'question') answering = answer((latest = message.question));
  };
  if (jobs) endWithRanks(line, () => ({ ...latest, subject: { jobs } }));
  await new Promise((resolve) => line.input.on('close', resolve));
  isWanted = false;
  // Slurm would kill the tracers that outlive this process.
  await answering;
}

async function keep(line: ToTool, { command, args, env, cwd }: DaemonProgram): Promise<void> {
  const toolGone = new Promise<false>((resolve) => line.input.on('close', () => resolve(false)));
  const start = new Promise((resolve) => (line.onMessage = resolve));
  if (!(await Promise.race([start, toolGone]))) return;
  const variables = { ...exactEnvironment(), ...env, [daemonVariable]: '' };
  const file = pathsToTry(command, cwd, env['PATH'] ?? process.env['PATH']).find((path) => mayExecute(path));
  let child: Child;
  try {
    const output: OutputSink = (stream, data) => line.send({ type: 'output', stream, data });
    child = new Child({ command, args, file, cwd, env: variables, output });
  } catch (error) {
    return line.send({ type: 'started', failure: `In ${show(cwd)}, ${(error as Error).message}` });
  }
  void line.send({ type: 'started' });
  const signalAll = (signal: number | NodeJS.Signals) =>
    [...family(child.pid)].filter((pid) => trySignal(pid, signal));
  line.onMessage = (message) => void (message.type === 'signal' && signalAll(message.signal));
  if (await Promise.race([child.exited, toolGone])) {
    const exit = await Promise.race([child.ended(), toolGone]);
    return exit ? line.send({ type: 'exit', status: exit.status }) : undefined;
  }
  const pids = signalAll('SIGTERM');
  if (await poll(() => !pids.some(statusOf), delays.daemonGrace)) return;
  for (const pid of [...pids, ...family(child.pid)]) trySignal(pid, 'SIGKILL');
}

async function main(orders: Orders): Promise<void> {
  // PRRTE 3 sends a signal for any job to all of them, and SIGUSR1 would open Node's inspector.
  for (const signal of ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'])
    process.on(signal, () => {});
  const line = await atMost(delays.daemon.call, callTool(orders));
  if (!line) return;
  const { PMIX_HOSTNAME: host = hostname(), PMIX_RANK: rank = 0 } = process.env;
  void line.send({ type: 'hello', host, rank: Number(rank) });
  await (orders.program ? keep(line, orders.program) : answerQuestions(line, orders.jobs));
}

void main(fromVariable(daemonVariable) as Orders).finally(() => process.exit(0));
