// What `pmix run` does the same on every libpmix: its command line, streams, statuses and signals.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { closeSync, existsSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { linesOf, run, runLines, shell, startRun, stateOf, until } from '../support/run.js';

const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');

describe('pmix run', () => {
  let scratch;
  before(() => (scratch = mkdtempSync(join(tmpdir(), 'scratch-'))));
  after(() => rmSync(scratch, { recursive: true }));

  describe('command line', () => {
    it('gives each application its own count, variables, folder and arguments', async () => {
      const report = shell('echo "$PMIX_RANK ${A-none} $(pwd) $PWD $#: $*"');
      const first = ['-n', 2, '-x', 'A=1=2', '--cwd', '/usr', ...report, '-n', '--help', '$(id)', '\\:'];
      assert.deepEqual(await runLines([...first, ':', '--cwd', '/', ...report, '', 'x']), [
        '0 1=2 /usr /usr 4: -n --help $(id) :',
        '1 1=2 /usr /usr 4: -n --help $(id) :',
        '2 none / / 2:  x',
      ]);
    });

    it("hides an outer launcher's variables and keeps the user's settings", async () => {
      const env = { PMIX_SERVER_URI99: 'x', PRTE_LAUNCHED: '1', PMIX_RANK: '7', PMIX_MCA_own: 'kept' };
      const report = shell('echo "$PMIX_RANK,$PMIX_SERVER_URI99,$PRTE_LAUNCHED,$PMIX_MCA_own"');
      assert.deepEqual(await runLines(report, { env }), ['0,,,kept']);
    });

    it('names each mistake, and starts nothing', async () => {
      const marker = join(scratch, 'started');
      const text = join(scratch, 'text');
      writeFileSync(text, '');
      const cases = [
        [[], 2, /Name a program/],
        [['true', ':'], 2, /Name a program/],
        [['-n', '0', 'true'], 2, /-n takes a whole number of at least 1; got '0'/],
        [['-n', '99999999', 'true'], 2, /at most 4096 processes/],
        [['--nope', 'true'], 2, /the option '--nope' is not supported/],
        [['--stdin', '1', 'true'], 2, /a rank from 0 to 0/],
        [['--pset', 'a,b', 'true'], 2, /cannot hold a comma/],
        [['--cwd', '/nowhere', 'true'], 1, /working directory '\/nowhere'/],
        [['touch', marker, ':', 'no-such-program'], 127, /no program 'no-such-program' in PATH/],
        [['touch', marker, ':', text], 126, /is not an executable file/],
      ];
      for (const [args, status, message] of cases) {
        const result = await run(args);
        assert.match(result.stderr, message);
        assert.equal(result.status, status, result.stderr);
      }
      assert.equal(existsSync(marker), false);
    });

    it('ends the ranks that have started when a later one cannot', async () => {
      const script = join(scratch, 'script');
      writeFileSync(script, '#!/no/such/interpreter\n', { mode: 0o755 });
      const { status, stderr } = await run(['sleep', 100, ':', script]);
      assert.match(stderr, /A process could not be started: .*script' cannot be run: .*ENOENT/);
      assert.equal(status, 1);
    });
  });

  describe('streams', () => {
    it('passes every byte on once, in order for each rank', async () => {
      // Each rank has a range of bytes to itself, so that the merged output can be taken apart.
      const outputs = [0, 128].map((base) => randomBytes(3_000_001).map((byte) => base + (byte & 127)));
      const apps = outputs.flatMap((bytes, index) => {
        writeFileSync(join(scratch, `bytes${index}`), bytes);
        return [':', ...shell('cat "$1"; printf end >/dev/stderr', join(scratch, `bytes${index}`))];
      });
      const { status, bytes, stderr } = await run(['true', ...apps]);
      assert.equal(digest(bytes.filter((byte) => byte < 128)), digest(outputs[0]));
      assert.equal(digest(bytes.filter((byte) => byte >= 128)), digest(outputs[1]));
      assert.deepEqual([status, stderr], [0, 'endend']);
    });

    it('keeps lines whole and tags them, the last one without a newline too', async () => {
      const text = `${Array.from({ length: 30_000 }, (_, index) => `${index}\n`).join('')}\nlast`;
      writeFileSync(join(scratch, 'lines'), text);
      const { stdout } = await run(['--tag-output', '-n', 3, 'cat', join(scratch, 'lines')]);
      const lines = stdout.split('\n');
      assert.equal(lines.length, 3 * text.split('\n').length);
      for (const tag of ['[0] ', '[1] ', '[2] ']) {
        const own = lines.filter((line) => line.startsWith(tag)).map((line) => line.slice(tag.length));
        assert.ok(own.join('\n') === text, `The lines with the tag ${tag} differ`);
      }
    });

    it('gives its input to rank 0, to another or to all', async () => {
      const input = randomBytes(2_000_000);
      const [full, empty] = [digest(input), digest('')];
      const sum = ['-n', 2, ...shell('echo $PMIX_RANK $(sha256sum </dev/stdin | cut -c-64)')];
      assert.deepEqual(await runLines(sum, { input }), [`0 ${full}`, `1 ${empty}`]);
      assert.deepEqual(await runLines(['--stdin', 1, ...sum], { input }), [`0 ${empty}`, `1 ${full}`]);
      assert.deepEqual(await runLines(['--stdin', 'all', ...sum], { input }), [`0 ${full}`, `1 ${full}`]);
    });

    it('holds up a rank whose output is not read, and input that no rank reads', async () => {
      const [started, done] = [join(scratch, 'writing'), join(scratch, 'written')];
      const writer = shell('touch "$1"; head -c 20000000 /dev/zero; touch "$2"', started, done);
      const launcher = startRun(writer, { paused: true });
      let inputTaken = false;
      launcher.child.stdin.write(Buffer.alloc(20_000_000), (error) => (inputTaken = !error));
      await until(() => existsSync(started), 'the rank had started');
      await sleep(500);
      assert.deepEqual([existsSync(done), inputTaken], [false, false]);
      launcher.child.stdout.resume();
      const { status, bytes } = await launcher.ended();
      assert.deepEqual([status, bytes.length], [0, 20_000_000]);
    });

    it('ends the job when its output has no reader or no room', async () => {
      const launcher = startRun(['-n', 2, 'yes']);
      launcher.child.stdout.once('data', () => launcher.child.stdout.destroy());
      const broken = await launcher.ended();
      assert.deepEqual([broken.status, broken.stderr], [141, '']);

      const stdout = openSync('/dev/full', 'w');
      const full = await run(['echo', 'lost'], { stdout });
      closeSync(stdout);
      assert.match(full.stderr, /the output could not be written: ENOSPC/);
      assert.equal(full.status, 1);
    });
  });

  describe('ending', () => {
    it("ends with a failed rank's status and one line that names it", async () => {
      const exited = await run(['sleep', 100, ':', ...shell('printf why >&2; exit 3')]);
      assert.match(exited.stderr, /^why\npmix run: rank 1 \(sh, pid \d+\) exited with status 3\n$/);
      assert.equal(exited.status, 3);
      const killed = await run([...shell('kill -s USR2 $$'), ':', 'sleep', 100]);
      assert.match(killed.stderr, /^pmix run: rank 0 \(sh, pid \d+\) was killed by SIGUSR2\n$/);
      assert.equal(killed.status, 140);
    });

    it('lets a recoverable job go on', async () => {
      const { status, stdout } = await run([
        '--recoverable',
        ...shell('exit 4'),
        ':',
        ...shell('sleep 0.5; echo on'),
      ]);
      assert.deepEqual([status, stdout], [4, 'on\n']);
    });

    it('ends a job at its time limit', async () => {
      const { status, stderr } = await run(['--timeout', 0.2, 'sleep', 100]);
      assert.deepEqual([status, stderr], [124, 'pmix run: the job did not end within 0.2 s\n']);
    });

    it("ends a rank's children with it", async () => {
      const [pid] = await runLines(shell('sleep 100 & echo $!'));
      await until(() => !stateOf(pid), 'the child had ended');
    });

    it('passes signals on, and stops and continues the ranks with itself', async () => {
      const traps =
        'trap "echo usr1" USR1; trap "echo term; exit 0" TERM; echo $$; while :; do sleep 0.1; done';
      const launcher = startRun(['--grace', 30, '-n', 2, ...shell(traps)]);
      const pids = [...(await launcher.lines(2)), launcher.child.pid];
      launcher.child.kill('SIGUSR1');
      await launcher.lines(4);
      launcher.child.kill('SIGTSTP');
      // A shell whose child was stopped between vfork and exec shows as D.
      await until(() => pids.every((pid) => 'TD'.includes(stateOf(pid))), 'all had stopped');
      await until(() => stateOf(launcher.child.pid) === 'T', 'the launcher had stopped');
      launcher.child.kill('SIGCONT');
      await until(() => pids.every((pid) => stateOf(pid) !== 'T'), 'all had continued');
      launcher.child.kill('SIGTERM');
      const { status, stdout } = await launcher.ended();
      assert.deepEqual([status, linesOf(stdout).slice(2)], [0, ['term', 'term', 'usr1', 'usr1']]);
    });

    it('kills ranks that ignore a signal after the grace period', async () => {
      const launcher = startRun(['--grace', 0.2, ...shell('trap "" INT; echo ready; sleep 100')]);
      await launcher.lines(1);
      launcher.child.kill('SIGINT');
      assert.equal((await launcher.ended()).status, 137);
    });

    it('leaves no process and no file when it is killed outright', async () => {
      const launcher = startRun(['-n', 2, ...shell('trap "" TERM HUP; echo $$; sleep 100')]);
      const pids = await launcher.lines(2);
      launcher.child.kill('SIGKILL');
      await launcher.ended();
      await until(() => !pids.some(stateOf), 'the ranks had ended');
    });
  });
});
