// The options that `pmix run` shares with other launchers.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, machine, tmpdir } from 'node:os';
import { join } from 'node:path';
import { allowedProcessors, numbersIn } from '../../build/lib/base/processors.js';
import { parseRunArguments } from '../../build/lib/cli/run-arguments.js';
import { Binding, noteBindTo, noteMapBy } from '../../build/lib/cli/run-binding.js';
import { linesOf, run, runLines, runScript, shell } from '../support/run.js';

const parse = (line) => parseRunArguments(line.split(' '));

describe('pmix run as mpiexec', () => {
  let cwd;
  before(() => (cwd = mkdtempSync(join(tmpdir(), 'scratch-'))));
  after(() => rmSync(cwd, { recursive: true }));

  const file = (name, text, options) => (writeFileSync(join(cwd, name), text, options), join(cwd, name));
  const textOf = (...path) => readFileSync(join(cwd, ...path), 'utf8');

  it('takes the count in every way that launchers do', () => {
    const hosts = file(
      'hosts',
      `\ufeff# mine\r\nlocalhost slots=2 max_slots=9\r\n\r\n${hostname()}:1 # too\r\n`,
    );
    const ways = ['-n 3', '-np 3', '--np 3', '--np=3', '--n 3', '-n3', '-c 3', '-N 3', '-ppn 3', '-n 3 --'];
    ways.push('-host localhost:3', '-H localhost,127.0.0.1:2', `-f ${hosts}`, `--hostfile ${hosts}`);
    ways.push('--map-by ppr:3:node', '-n 3 -hosts localhost:9', '-n 4 -soft 1:9:2', '-n 5 -soft 1,9:2:-3,2');
    ways.push(
      `-n 3 --oversubscribe --allow-run-as-root --map-by :OVERSUBSCRIBE -launcher fork -arch ${machine()}`,
    );
    for (const way of ways) {
      const [{ count, command, args }] = parse(`${way} true -np 9`).apps;
      assert.deepEqual([count, command, args], [3, 'true', ['-np', '9']], way);
    }
  });

  it('refuses the rest by the name that was typed', () => {
    const cases = {
      '-np two true': /^-np takes a whole number of at least 1; got 'two'/,
      '-np': /^-np lacks a value/,
      '-xml true': /option '-xml' is not supported/,
      '-nolocal true': /option '-nolocal' is not supported/,
      '--prtemca a b true': /option '--prtemca' is not supported/,
      '-file x true': /option '-file' is not supported/,
      '--constructor true': /option '--constructor' is not supported/,
      '--oversubscribe=no true': /^--oversubscribe takes no value/,
      '-H localhost,far.invalid true': /^-H takes only this node.*got 'far.invalid'/,
      '-launcher ssh true': /^-launcher takes only fork/,
      '-arch vax true': /^-arch takes only/,
      '-n 2 -soft 3:9 true': /^-soft takes a count from 1 to 2/,
      '--bind-to gpu true': /^--bind-to takes none, hwthread/,
      '--map-by core:NOLOCAL true': /^--map-by takes PE=COUNT/,
      '--map-by slot:PE=9999 true': /cannot have 9999 cores/,
      '--cpu-set 9999 true': /of the cores 0 to \d+; got '9999'/,
      '--output xml true': /^--output takes tag, /,
      '-f /nowhere true': /^-f takes a file that can be read; got '\/nowhere' \(ENOENT\)/,
      [`-f ${file('far', 'localhost\nfar.invalid')} true`]: /got 'far.invalid' in line 2 of/,
      [`-f ${file('wide', Buffer.from('localhost', 'utf16le'))} true`]: /UTF-8, not UTF-16/,
      [`-configfile ${file('bad', '-n 1 a\n-nope b')}`]: /option '-nope' in line 2 of .* is not supported/,
      [`--app ${file('good', 'a')} true`]: /not in both/,
    };
    for (const [line, message] of Object.entries(cases)) assert.throws(() => parse(line), { message }, line);
  });

  it('needs no "run" before an option, and tells each rank its place on the node', async () => {
    const report =
      'echo $OMPI_COMM_WORLD_LOCAL_RANK/$OMPI_COMM_WORLD_LOCAL_SIZE $MPI_LOCALRANKID/$MPI_LOCALNRANKS';
    const { stdout } = await runScript('pmix -np 2 -l sh -c "$1"', [report]);
    assert.deepEqual(linesOf(stdout), ['[0] 0/2 0/2', '[1] 1/2 1/2']);
  });

  it('sets variables for one application or all, and withholds them', async () => {
    const report = shell('echo $PMIX_RANK $A,$B,$OMPI_MCA_a,$PMIX_MCA_b,$X,$Y');
    const all = '-genv A all --mca a 1 --pmixmca b 2 -env B -1'.split(' ');
    const args = [...all, ...report, ':', '-xA=own', '-envlist', 'X', ...report, ':', '-envnone', ...report];
    assert.deepEqual(await runLines(args, { env: { X: 'x', Y: 'y' } }), [
      '0 all,-1,1,2,x,y',
      '1 own,,1,2,x,',
      '2 all,,1,2,,',
    ]);
  });

  it('reads applications from a file, and finds them by -path', async () => {
    mkdirSync(join(cwd, 'bin'));
    file('bin/report', 'echo $PMIX_RANK $A $PWD "$#:$*"', { mode: 0o755 });
    const apps = file(
      'apps',
      '# two\r\n-n 2 -wdir / \\\r\n  report "a  b" $(id)\r\n\r\n-wd /usr report # c\r\n',
    );
    assert.deepEqual(await runLines(['-x', 'A=1', '-path', '/nowhere:bin', '-configfile', apps], { cwd }), [
      '0 1 / 2:a  b $(id)',
      '1 1 / 2:a  b $(id)',
      '2 1 /usr 0:',
    ]);
  });

  it('takes its time limit from MPIEXEC_TIMEOUT', async () => {
    assert.equal((await run(['sleep', 100], { env: { MPIEXEC_TIMEOUT: '0.1' } })).status, 124);
  });

  it('writes output to files as Open MPI and Hydra name them', async () => {
    const job = ['-n', 2, ...shell('echo out$PMIX_RANK; printf err$PMIX_RANK >&2')];
    const terminal = async (line) => {
      const { status, stdout, stderr } = await run([...line.split(' '), ...job], { cwd });
      return [status, linesOf(stdout).join(), stderr.length];
    };
    assert.deepEqual(await terminal('--output-filename four'), [0, 'out0,out1', 8]);
    assert.deepEqual([textOf('four/1/rank.0/stdout'), textOf('four/1/rank.1/stderr')], ['out0\n', 'err1']);
    assert.deepEqual(await terminal('--output merge,dir=five:nocopy'), [0, '', 0]);
    const [nspace] = readdirSync(join(cwd, 'five'));
    assert.match(textOf('five', nspace, 'rank.1/stdout'), /^(out1\nerr1|err1out1\n)$/);
    assert.deepEqual(await terminal('-outfile-pattern all -errfile-pattern %g.%r.err'), [0, '', 0]);
    assert.deepEqual([linesOf(textOf('all')), textOf('0.1.err')], [['out0', 'out1'], 'err1']);
  });

  it('fails when an output file cannot be made or written', async () => {
    const early = await run(['--output-filename', '/dev/null/out', 'echo', 'started']);
    assert.deepEqual([early.status, early.stdout], [1, '']);
    assert.match(early.stderr, /ENOTDIR.*\/dev\/null\/out/);
    const late = await run(['-outfile-pattern', '/dev/full', 'echo', 'lost']);
    assert.equal(late.status, 1);
    assert.match(late.stderr, /could not be written: ENOSPC/);
  });

  it('binds ranks only when asked to', async () => {
    const report = shell('echo $PMIX_RANK $(sed -n "s/Cpus_allowed_list://p" /proc/self/status)');
    const bound = async (...args) =>
      (await runLines([...args, '-n', 2, ...report])).map((line) => numbersIn(line.slice(2)));
    const allowed = allowedProcessors();
    assert.deepEqual(await bound(), [allowed, allowed]);
    const { cpus } = parse('--bind-to hwthread -n 2 true');
    assert.equal(new Set(cpus.flat()).size, Math.min(allowed.length, 2));
    assert.deepEqual(await bound('--bind-to', 'hwthread'), cpus);
    const { stderr } = await run(['--bind-to', 'hwthread', '--report-bindings', 'true']);
    assert.equal(stderr, `pmix run: rank 0 is bound to processor ${allowed[0]}\n`);
  });

  it('places ranks on two packages of two cores of two threads', () => {
    // As Linux numbers them on many machines: the packages alternate, and the second threads come last.
    const partOf = (one, level) => String({ hwthread: one, core: one % 4, package: one % 2, node: 0 }[level]);
    const place = (size, bindTo, mapBy, wishes = {}) => {
      if (bindTo) noteBindTo(wishes, bindTo);
      if (mapBy) noteMapBy(wishes, mapBy);
      const cpus = new Binding(wishes, numbersIn('0-7'), partOf).processorsOf(size);
      return cpus?.map((own) => own.join('')).join(' ');
    };
    assert.equal(place(5, 'core'), '04 26 15 37 04');
    assert.equal(place(3, 'hwthread'), '0 4 2');
    assert.equal(place(3, 'socket'), '0426 1537 0426');
    assert.equal(place(4, 'core', 'socket'), '04 15 26 37');
    assert.equal(place(2, 'hwthread', 'core'), '0 2');
    assert.equal(place(2, 'socket', 'core'), '0426 0426');
    assert.equal(place(2, undefined, 'package'), '0426 1537');
    assert.equal(place(3, 'core', 'ppr:2:socket'), '04 26 15');
    assert.equal(place(2, undefined, 'slot:PE=2'), '0426 1537');
    assert.equal(place(2, undefined, 'core:PE=3:HWTCPUS'), '042 615');
    assert.equal(place(2, 'core:2'), '0426 1537');
    assert.equal(place(2, 'core', undefined, { subset: '3,1' }), '37 26');
    assert.equal(place(2, undefined, undefined, { subset: '0-1' }), '0426 0426');
    assert.equal(place(2, 'none', 'socket'), undefined);
    assert.equal(place(2, undefined, ':oversubscribe'), undefined);
  });
});
