// Installs stacks with apt, micromamba and debootstrap, or says how to where this machine does not allow it.
import { mkdirSync } from 'node:fs';
import { adminPath, attempt, isRoot, succeeds, which } from '../commands.js';
import { isInstalled, missingPackages, prefixOf, stacks, stacksFolder } from './stacks.js';

const aptInstall = ['apt-get', 'install', '--yes', '--quiet', '--no-install-recommends'];

const shown = (command) =>
  command
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ');

/** Whether commands can run as root. sudo may ask for a password only where someone can type it. */
let mayAdminister;
function canAdminister() {
  const askSudo = () =>
    succeeds(['sudo', '--non-interactive', 'true']) ||
    (process.stdin.isTTY === true && attempt(['sudo', '--validate']));
  return (mayAdminister ??= isRoot || (which('sudo') !== undefined && askSudo()));
}

const canUseApt = () => which('apt-get') !== undefined && canAdminister();

function execute(command) {
  console.log(`+ ${shown(command)}`);
  const env = { ...process.env, PATH: adminPath, DEBIAN_FRONTEND: 'noninteractive' };
  return attempt(command, { env, stdio: ['ignore', 'inherit', 'inherit'] });
}

const administer = (...command) =>
  execute(isRoot ? command : ['sudo', 'env', 'DEBIAN_FRONTEND=noninteractive', ...command]);

let listsAreFresh = false;
function installPackages(packages, aptIsTooOld) {
  const missing = missingPackages(packages);
  if (missing.length === 0) return true;
  // One unreachable source fails the update, though the others may have all that is needed.
  if (!listsAreFresh) administer('apt-get', 'update', '--quiet');
  listsAreFresh = true;
  return !aptIsTooOld?.() && administer(...aptInstall, ...missing);
}

/** The mount and process namespaces take with them whatever a package's scripts mount or start. */
const contained = ['unshare', '--mount', '--pid', '--fork'];

function bootstrap(suite, root) {
  const partial = `${root}.partial`;
  // Every suite after this system's own uses sid's script, which an older debootstrap does not know.
  const script = '/usr/share/debootstrap/scripts/sid';
  return (
    installPackages(['debootstrap', 'debian-archive-keyring']) &&
    administer('rm', '-rf', '--one-file-system', partial) &&
    administer(...contained, 'debootstrap', '--variant=minbase', suite, partial, '', script) &&
    administer('mv', '--no-target-directory', partial, root)
  );
}

/** How this machine's apt is set to reach its mirror, which the root's apt has to reach too. */
const mirrorSettings = 'Acquire::http Acquire::Check-Valid-Until Acquire::Check-Date';

/** Packages go in with the root's own apt, because debootstrap cannot choose between alternatives. */
function installRoot({ suite, debian }, root) {
  const inside = [...contained, `--mount-proc=${root}/proc`, 'chroot', root];
  return (
    (missingPackages(['apt'], root).length === 0 || bootstrap(suite, root)) &&
    administer('cp', '/etc/resolv.conf', '/etc/hosts', `${root}/etc`) &&
    administer(
      'sh',
      '-c',
      `apt-config dump --no-empty ${mirrorSettings} >"$0"`,
      `${root}/etc/apt/apt.conf`,
    ) &&
    administer(...inside, 'apt-get', 'update', '--quiet') &&
    administer(...inside, ...aptInstall, '--option=Dpkg::Use-Pty=0', ...debian) &&
    administer(...inside, 'apt-get', 'clean')
  );
}

const condaCreate = (program, name) => [
  ...[program, 'create', '--yes', '--quiet', '--prefix', prefixOf(name)],
  ...['--override-channels', '--channel', 'conda-forge', ...stacks[name].conda],
];

/** The function that installs a stack, if this machine has the means. */
function installerOf(name) {
  const { apt, conda, aptIsTooOld } = stacks[name];
  if (conda) return which('micromamba') && (() => execute(condaCreate('micromamba', name)));
  // Asked here to spare the user a password, and again once apt's lists are fresh.
  if (aptIsTooOld?.() || !canUseApt()) return undefined;
  return apt ? () => installPackages(apt, aptIsTooOld) : () => installRoot(stacks[name], prefixOf(name));
}

/** What a user can do to get a stack. */
function remedies(name) {
  const { apt, conda, elsewhere = [] } = stacks[name];
  if (conda) return ['micromamba', 'conda'].map((program) => shown(condaCreate(program, name)));
  if (apt) return [shown(['sudo', 'apt-get', 'install', '--no-install-recommends', ...apt]), ...elsewhere];
  return [`node scripts/setup.js ${name}    # on Debian or Ubuntu, as a user who may use sudo`];
}

/** Installs those of the stacks that are missing. Returns the names of those that still are. */
export function install(names) {
  return names.filter((name) => {
    if (isInstalled(name)) return false;
    const installer = installerOf(name);
    if (installer) {
      console.log(`Installing ${name}: ${stacks[name].gives}`);
      if (!stacks[name].apt) mkdirSync(stacksFolder, { recursive: true });
      if (installer() && isInstalled(name)) return false;
    }
    const { reasons = [], commands } = stacks[name].advice?.() ?? { commands: remedies(name) };
    const advice = `Install it with${commands.length > 1 ? ' one of' : ''}:`;
    const summary = [`Could not install ${name}: ${stacks[name].gives}.`, ...reasons, advice].join(' ');
    console.error([summary, ...commands].join('\n  '));
    return true;
  });
}
