// `pmix doctor`: what is installed and running here, and whether it fits together. It attaches to nothing.
import { parseArgs } from 'node:util';
import { Deadline } from '../base/deadline.js';
import { libraryOfProcess, type LibrarySource } from '../binding/candidates.js';
import { loadLibrary, versionOf, type Library } from '../binding/loader.js';
import { loadHostLibrary } from '../host/library.js';
import type { HostApp } from '../host/types.js';
import { surveyTransports, type Transports } from '../links/survey.js';
import { adviceByKind, featuresOf, kindOfServer, mismatch, type Features } from '../quirks/features.js';
import { findLaunchers, type InstalledLauncher } from '../quirks/installed.js';
import { survey, type ServerInfo } from '../tool/discover.js';
import { locate } from '../tool/locate.js';
import { commonOptions, printHelp, targetOf } from './attach.js';
import { checkOpenMpi, checkProgram } from './doctor-programs.js';
import { exitOnClosedPipe, json, printableLines, printLine, table } from './print.js';
import { UsageError } from './usage.js';

const usage = `Usage: pmix doctor [--pid PID | --uri URI | --file FILE | --nspace NAME] [--json]
       pmix doctor [--json] [--] PROGRAM [ARGUMENTS]

Says which libpmix is chosen and why, what carries a communicator's messages, which launchers and servers there
are, what each supports, and what to do about a mismatch. With a program, the libpmix is the one that
\`pmix run\` takes for it; the program is not run. The status is 1 if there is a problem.

  -p, --pid PID     check for attaching to this server; --uri, --file and --nspace name one too
  --json            one object: { library, transport, launchers, servers, problems, notes }

Examples:
  pmix doctor
  pmix doctor ./ocean
  srun --mpi=pmix -n 1 pmix doctor      what a rank of that launcher gets`;

const reasons: Record<LibrarySource, string> = {
  NODE_PMIX_LIBRARY: 'NODE_PMIX_LIBRARY names it',
  program: 'the program links it',
  server: 'the server runs it',
  launcher: 'the launcher of this process runs it',
  conda: 'it is in the active conda environment',
  'open-mpi': 'the Open MPI on PATH links it',
  system: "the system's loader finds it",
};

interface Report {
  library: (Library & { reason: string | undefined }) | undefined;
  transport: Transports | undefined;
  launchers: Array<InstalledLauncher & { supports: Features }>;
  servers: Array<ServerInfo & { library: string | undefined; supports: Features }>;
  problems: string[];
  notes: string[];
}

function chooseLibrary(
  serverPid: number | undefined,
  app: HostApp | undefined,
  problems: string[],
): Report['library'] {
  try {
    const library = app ? loadHostLibrary([app]) : loadLibrary(serverPid);
    return { ...library, reason: library.source && reasons[library.source] };
  } catch (error) {
    problems.push((error as Error).message);
    return undefined;
  }
}

function describeServer(server: ServerInfo): Report['servers'][number] {
  const kind = kindOfServer(server);
  const library = server.pid === undefined ? undefined : libraryOfProcess(server.pid);
  return { ...server, library, supports: { ...featuresOf(kind, server.version), tools: true } };
}

/** A rank or a tool loads its server's libpmix, so versions clash only where that is overruled or out of reach. */
function findMismatches({ library, launchers, servers, problems, notes }: Report): void {
  if (!library) return;
  const forced = library.source === 'NODE_PMIX_LIBRARY';
  const compare = (who: string, version: string | undefined, own: string | undefined) => {
    const trouble = version && mismatch(library.version, version);
    if (!trouble) return;
    if (own && !forced)
      return void notes.push(`${who} runs PMIx ${version}. Its ranks and tools load ${own} by themselves.`);
    const fix = forced ? 'Unset NODE_PMIX_LIBRARY, or set it to' : 'Set NODE_PMIX_LIBRARY to';
    problems.push(
      `${who} runs PMIx ${version}, and with libpmix ${versionOf(library)} ${trouble}. ${fix} ${own ?? 'its own libpmix'}.`,
    );
  };
  compare(
    'The launcher of this process',
    process.env['PMIX_NAMESPACE'] && process.env['PMIX_VERSION'],
    undefined,
  );
  for (const { name, version, library: own } of launchers) compare(name, version, own);
  for (const { pid, nspace, version, library: own } of servers)
    compare(`The server ${pid ?? nspace}`, version, own);
}

async function examine(target: ReturnType<typeof targetOf>, app: HostApp | undefined): Promise<Report> {
  const [problems, notes] = [[] as string[], [] as string[]];
  const isNamed = Object.values(target).some((value) => value !== undefined);
  if (isNamed && app) throw new UsageError('give either a server or a program.');
  const [{ live, stale, foreign }, found, named] = await Promise.all([
    survey(),
    findLaunchers(),
    isNamed
      ? locate(target, new Deadline('attach')).catch((error: Error) => void problems.push(error.message))
      : undefined,
  ]);
  const library = chooseLibrary(named?.pid, app, problems);
  const own = {
    name: 'pmix run',
    path: process.argv[1]!,
    kind: 'pmix-run' as const,
    launcherVersion: undefined,
  };
  // `pmix run` would not take the library of a server or of an outer launcher.
  const ofHost = library?.source === 'server' || library?.source === 'launcher' ? undefined : library;
  const all = library
    ? [{ ...own, version: ofHost && versionOf(ofHost), library: ofHost?.path }, ...found]
    : found;
  const launchers = all.map((one) => ({ ...one, supports: featuresOf(one.kind, one.version) }));
  const report = {
    library,
    transport: await surveyTransports().catch((error: Error) => void problems.push(error.message)),
    launchers,
    servers: (named ? [named] : live).map(describeServer),
    problems,
    notes,
  };
  findMismatches(report);
  if (ofHost && app) checkProgram(app, ofHost, report);
  else if (ofHost) checkOpenMpi(ofHost, report);
  for (const { name, kind } of found) if (adviceByKind[kind]) notes.push(`${name} ${adviceByKind[kind]}`);
  for (const { path, reason } of library?.passedOver ?? []) notes.push(`${path} was passed over: ${reason}`);
  if (stale.length > 0)
    notes.push(`Servers that have ended left files, which can be removed: ${stale.join(' ')}`);
  if (foreign.length > 0)
    notes.push(`Other users' servers cannot be attached to: pid ${foreign.join(', ')}.`);
  return report;
}

const featureHeads = ['GROUPS', 'BOOTSTRAP', 'SETS', 'TOOLS'];

const featureCells = ({ groups, bootstrap, sets, tools }: Features) =>
  [groups, bootstrap, sets, tools].map((value) =>
    typeof value === 'boolean' ? (value ? 'yes' : 'no') : value,
  );

function describe({ library, transport, launchers, servers, problems, notes }: Report): string {
  const about = library && [
    ['libpmix', library.path],
    ['version', library.version],
    ['because', library.reason],
  ];
  const carriers = transport && [
    ['transport', `${transport.withinNode} within a node, ${transport.betweenNodes} between nodes`],
    ...(transport.reason ? [['because', transport.reason]] : []),
    ...(transport.ucx ? [['UCX', `${transport.ucx.version}, ${transport.ucx.path}`]] : []),
  ];
  const sections = [
    table(about ?? [['libpmix', 'none could be loaded']]),
    carriers && table(carriers),
    table([
      ['LAUNCHER', 'VERSION', 'PMIX', ...featureHeads, 'PATH'],
      ...launchers.map((one) => [
        one.name,
        one.launcherVersion,
        one.version,
        ...featureCells(one.supports),
        one.path,
      ]),
    ]),
    servers.length === 0
      ? 'No server of this user is running.'
      : table([
          ['SERVER', 'PID', 'PMIX', ...featureHeads, 'NSPACE'],
          ...servers.map((one) => [
            one.program,
            one.pid,
            one.version,
            ...featureCells(one.supports),
            one.nspace,
          ]),
        ]),
    printableLines(notes.map((note) => `Note: ${note}`).join('\n')),
    printableLines(problems.map((problem) => `Problem: ${problem}`).join('\n')) || 'No problem found.',
  ];
  return sections.filter(Boolean).join('\n\n');
}

export async function main(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: commonOptions, allowPositionals: true });
  if (values.help) return printHelp(usage);
  exitOnClosedPipe();
  const [command, ...words] = positionals;
  const report = await examine(
    targetOf(values),
    command === undefined ? undefined : { command, args: words },
  );
  await printLine(values.json ? json(report) : describe(report));
  return report.problems.length > 0 ? 1 : 0;
}
