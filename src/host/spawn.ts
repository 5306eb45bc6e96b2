// Jobs that clients and tools ask for.
import { PmixError } from '../base/errors.js';
import { exactEnvironment } from '../base/inherited.js';
import type { AttributeName } from '../codec/attributes.js';
import type { Envar } from '../codec/structs.js';
import { resolveApp, type Pmi1Spawn } from '../pmi1/spawn.js';
import type { SpawnApp, SpawnRequest, WithDirectives } from '../server/handlers.js';
import { valuesOf } from './construction.js';
import type { HostJob, JobOrigin } from './job.js';
import type { HostNode } from './node.js';
import type { HostRank } from './rank.js';
import type { ProcessTable } from './table.js';
import type { Environment, HostApp, LocalLaunchOptions } from './types.js';

/** The directives that are honoured. Others are ignored, unless they are marked as required. */
export const spawnDirectives: readonly AttributeName[] = [
  'PMIX_PSET_NAME',
  'PMIX_HOST',
  'PMIX_WDIR',
  'PMIX_SET_ENVAR',
  'PMIX_ADD_ENVAR',
  'PMIX_UNSET_ENVAR',
  'PMIX_PREPEND_ENVAR',
  'PMIX_APPEND_ENVAR',
  'PMIX_JOB_RECOVERABLE',
  'PMIX_JOB_TIMEOUT',
  'PMIX_TIMEOUT',
  'PMIX_NOTIFY_COMPLETION',
  'PMIX_NOTIFY_JOB_EVENTS',
  'PMIX_NOTIFY_PROC_TERMINATION',
  'PMIX_NOTIFY_PROC_ABNORMAL_TERMINATION',
  'PMIX_SPAWN_CHILD_SEP',
  'PMIX_FWD_STDIN',
  'PMIX_STDIN_TGT',
  'PMIX_FWD_STDOUT',
  'PMIX_FWD_STDERR',
];

function checkDirectives(request: WithDirectives, node: HostNode): void {
  const isHonoured = (name: string) => spawnDirectives.includes(name as AttributeName);
  if (request.rawDirectives.some(([name, value]) => value.required && !isHonoured(name))) {
    throw new PmixError('PMIX_ERR_NOT_SUPPORTED');
  }
  node.checkHosts(request.directives.PMIX_HOST);
}

function environmentOf(app: SpawnApp, job: SpawnRequest, inherited: Environment): Environment {
  const changes = new Map<string, string | undefined>(Object.entries(app.env));
  for (const [directive, { value: given }] of [...job.rawDirectives, ...app.rawDirectives]) {
    if (directive === 'PMIX_UNSET_ENVAR') changes.set(given as string, undefined);
    const kind = /^PMIX_(SET|ADD|PREPEND|APPEND)_ENVAR$/.exec(directive)?.[1];
    if (!kind) continue;
    const { name, value, separator } = given as Envar;
    const old = changes.has(name) ? changes.get(name) : inherited[name];
    if (kind === 'SET' || old === undefined) changes.set(name, value ?? '');
    else if (kind !== 'ADD')
      changes.set(name, (kind === 'APPEND' ? [old, value] : [value, old]).join(separator || ':'));
  }
  return Object.fromEntries(changes);
}

function stdinOf({ directives }: SpawnRequest): LocalLaunchOptions['stdin'] {
  const target: unknown = directives.PMIX_STDIN_TGT;
  if (target === undefined) return directives.PMIX_FWD_STDIN ? 0 : 'none';
  return target === 'all' || target === 'none' ? target : Number(target);
}

export class Spawner {
  constructor(
    private readonly table: ProcessTable,
    private readonly node: HostNode,
    private readonly launch: (
      apps: HostApp[],
      options: LocalLaunchOptions,
      origin: JobOrigin,
    ) => Promise<HostJob>,
  ) {}

  async forPmi1({ apps, values }: Pmi1Spawn, parent: HostJob, { proc, program }: HostRank): Promise<void> {
    const { pmi, grace, output } = parent.options;
    for (const { info } of apps) this.node.checkHosts(info['host']);
    await this.launch(
      apps.map((app) => ({ ...resolveApp(app, program), args: app.args, count: app.count })),
      { pmi, grace },
      { spawner: proc, parent, failsParent: true, output, pmi1Values: values },
    );
  }

  async forPmix(request: SpawnRequest): Promise<string> {
    const { proc: spawner, directives } = request;
    const parent = this.table.jobs.get(spawner.nspace);
    const program = this.table.rank(spawner)?.program;
    for (const part of [request, ...request.apps]) checkDirectives(part, this.node);
    const apps = request.apps.map((app): HostApp => ({
      command: app.command,
      args: app.args,
      count: app.count || 1,
      pset: [request, app].flatMap((part) => valuesOf(part, 'PMIX_PSET_NAME')),
      env: environmentOf(app, request, program?.env ?? exactEnvironment()),
      cwd: app.directives.PMIX_WDIR ?? directives.PMIX_WDIR ?? (app.cwd || program?.cwd),
    }));
    const options = {
      recoverable: directives.PMIX_JOB_RECOVERABLE,
      stdin: stdinOf(request),
      grace: parent?.options.grace,
      pmi: parent?.options.pmi,
      timeout: directives.PMIX_JOB_TIMEOUT,
    };
    const outlivesParent = directives.PMIX_SPAWN_CHILD_SEP;
    const isWatched = directives.PMIX_NOTIFY_COMPLETION || directives.PMIX_NOTIFY_JOB_EVENTS;
    const forwarding = { stdout: directives.PMIX_FWD_STDOUT, stderr: directives.PMIX_FWD_STDERR };
    try {
      const job = await this.launch(apps, options, {
        spawner,
        parent,
        outlivesParent,
        failsParent: !outlivesParent && !isWatched && !options.recoverable,
        output: parent?.options.output,
        forwarded: (['stdout', 'stderr'] as const).filter((stream) => forwarding[stream] !== false),
      });
      return job.nspace;
    } catch (error) {
      throw error instanceof PmixError ? error : new PmixError('PMIX_ERR_BAD_PARAM', { cause: error });
    }
  }
}
