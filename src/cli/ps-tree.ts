// The session, its jobs, their applications and their processes.
import { entryFor } from '../base/collections.js';
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
import type { JobInfo } from '../role/inspect.js';
import type { Observer, ProcessUsage } from '../tool/observer.js';
import { Tool } from '../tool/tool.js';
import { printable } from './print.js';
import { percent, size } from './figures.js';

export interface JobUsage extends JobInfo {
  processes: ProcessUsage[];
}

interface Application {
  appnum: number;
  executable: string | null;
  processes: ProcessUsage[];
}

/** An application's ranks are consecutive, so where the launcher does not say, a new executable starts one. */
async function appnumsOf(tool: Observer, { kind, processes }: JobInfo): Promise<number[]> {
  try {
    const requests = processes.map((row) => [row, 'PMIX_APPNUM'] as const);
    const limit = { PMIX_TIMEOUT: delays.commandAnswer.optional / 1000 };
    if (kind === 'application' && tool instanceof Tool) return await tool.getMany(requests, limit);
  } catch (error) {
    if (!(error instanceof PmixError)) throw error;
  }
  let appnum = -1;
  return processes.map(({ executable }, at) =>
    executable === processes[at - 1]?.executable ? appnum : ++appnum,
  );
}

export async function treeOf(tool: Observer, jobs: JobUsage[]) {
  const branches = jobs.map(async (job) => {
    const applications = new Map<number, Application>();
    (await appnumsOf(tool, job)).forEach((appnum, at) => {
      const row = job.processes[at]!;
      const application = () => ({ appnum, executable: row.executable, processes: [] });
      entryFor<number, Application>(applications, appnum, application).processes.push(row);
    });
    return { nspace: job.nspace, kind: job.kind, applications: [...applications.values()] };
  });
  const { nspace, pid, program } = tool.server ?? {};
  return { nspace, pid, program, jobs: await Promise.all(branches) };
}

function branch(label: string, children: string[][]): string[] {
  const below = children.flatMap((lines, at) => {
    const [first, rest] = at === children.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
    return lines.map((line, index) => (index === 0 ? first : rest) + line);
  });
  return [printable(label), ...below];
}

function leaf({ rank, pid, host, state, exitCode, cpu, rss }: ProcessUsage): string[] {
  const use = cpu === null ? '' : `, ${percent(cpu)}% CPU, ${size(rss)}`;
  const exit = exitCode === null ? '' : `, exit ${exitCode}`;
  return branch(`rank ${rank}: pid ${pid ?? '-'} on ${host ?? '-'}, ${state}${exit}${use}`, []);
}

export function drawTree({ nspace, pid, program, jobs }: Awaited<ReturnType<typeof treeOf>>): string {
  const application = ({ appnum, executable, processes }: Application) =>
    branch(`application ${appnum}: ${executable ?? '-'}`, processes.map(leaf));
  const children = jobs.map((job) =>
    branch(`${job.kind === 'tool' ? 'tool' : 'job'} ${job.nspace}`, job.applications.map(application)),
  );
  return branch(`session ${nspace ?? '-'}${pid ? ` (${program}, pid ${pid})` : ''}`, children).join('\n');
}
