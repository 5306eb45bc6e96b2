// `pmix run` between a shell and its ranks: what they inherit, and what happens when something runs out.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LocalHost } from 'pmix/host';
import { program } from '../support/programs.js';
import { run, runScript, shell, startRun, stateOf, until } from '../support/run.js';
import { pmixCommand } from '../support/stack.js';

describe('pmix run', () => {
  let cwd;
  before(() => (cwd = mkdtempSync(join(tmpdir(), 'scratch-'))));
  after(() => rmSync(cwd, { recursive: true }));

  it('fails with a rank that a real-time signal has killed, as does a LocalHost', async () => {
    const [command, ...args] = shell('kill -40 $$');
    const { status, stderr } = await run(['-n', 2, command, ...args]);
    assert.match(stderr, /was killed by signal 40\n$/);
    assert.equal(status, 168);
    const host = await LocalHost.start();
    const result = await (await host.launch([{ command, args }])).wait().finally(() => host.stop());
    assert.equal(result.status, 168);
  });

  it("waits for a rank's filter while a slow reader holds it up", async () => {
    const launcher = startRun(['bash', '-c', 'exec > >(cat); seq 55000; echo $$ >&2'], { paused: true });
    await sleep(2500);
    launcher.child.stdout.resume();
    const { status, stdout } = await launcher.ended();
    assert.deepEqual([status, stdout.split('\n').length - 1], [0, 55_000]);
  });

  it('ends although a slow reader holds up a process that the rank has left writing', async () => {
    const launcher = startRun(shell('yes & exit 3'));
    const { stdout } = launcher.child;
    stdout.on('data', () => setTimeout(() => stdout.resume(), 2) && stdout.pause());
    assert.equal((await launcher.ended()).status, 3);
  });

  it('passes on an environment that has no room for a copy', async () => {
    const env = Object.fromEntries(Array.from({ length: 10 }, (_, at) => [`V${at}`, 'x'.repeat(100_000)]));
    assert.equal((await runScript(`pmix run sh -c 'echo \${#V9}'`, [], { env })).stdout, '100000\n');
  });

  it('gets what a filter writes only after its input has ended', async () => {
    const { stdout } = await run(['bash', '-c', 'exec > >(tac; sleep 1.2; echo late); seq 2']);
    assert.equal(stdout, '2\n1\nlate\n');
  });

  it('starts a rank with the bytes, limits, signals and descriptors that the shell would', async () => {
    const report = `printf '%s|' "$1" "$V" "$(env | LC_ALL=C grep -ac '^N.=')" "$PWD" "$(pwd -P)"; f; umask; cat /proc/self/limits
      grep '^Sig[IB]' /proc/self/status; echo three >&3; cat <&7; env | grep -c NODE_PMIX_START`;
    writeFileSync(join(cwd, 'report'), report);
    const setUp = `mkdir -p $'\\xe9'; ln -sfn $'\\xe9' link; cd link; export V=$'\\xff\\xc3'; f() { echo f; }; export -f f
      trap '' HUP USR1 PIPE 40; ulimit -Sn 77 -Ss 4096; umask 027; exec 3>&1 7< <(echo seven)`;
    const started = (launcher) =>
      runScript(`${setUp}; env $'N\\xe9=1' ${launcher} bash ../report $'a\\xe9\\xed\\xa0\\x80'`, [], { cwd });
    const lines = ({ bytes }) => bytes.toString('latin1').replace('three\n', '');
    const [direct, launched] = [await started(''), await started('"$pmix" -n 1')];
    assert.match(
      lines(direct),
      /^a\xe9\xed\xa0\x80\|\xff\xc3\|1\|.*link\|.*\xe9\|f\n0027\n[^]*files +77 [^]*seven\n0\n$/,
    );
    assert.equal(lines(launched), lines(direct), launched.stderr);
    assert.match(launched.stdout, /three\n/);
  });

  it('outlives a hang-up under nohup', async () => {
    const job = shell('echo ready; read line; echo $line');
    const launcher = startRun(['--grace', 0, ...job], { command: ['nohup', pmixCommand[1]] });
    await launcher.lines(1);
    launcher.child.kill('SIGHUP');
    await sleep(200);
    launcher.child.stdin.end('alive\n');
    const { status, stdout } = await launcher.ended();
    assert.deepEqual([status, stdout], [0, 'ready\nalive\n']);
  });

  it('names the limit on open files, whichever stage of a launch meets it', async () => {
    const statuses = new Set();
    for (let limit = 30; limit <= 110; limit += 5) {
      const { status, stderr } = await runScript(`ulimit -n ${limit}; pmix -n 8 "$1"`, [program('smoke')]);
      if (status !== 0) assert.match(stderr, /ulimit -Hn/, `With a limit of ${limit}: ${stderr}`);
      statuses.add(status === 0);
    }
    assert.equal(statuses.size, 2);
  });

  it('names the limit on address space', async () => {
    const size = `$(node -p 'parseInt(fs.readFileSync("/proc/self/status", "utf8").split("VmSize:")[1])')`;
    const script = `export MALLOC_ARENA_MAX=1; ulimit -v $((${size} + 100000)); pmix -n 2 true`;
    const { status, stderr } = await runScript(script);
    assert.match(stderr, /^pmix run: .*ulimit -v/);
    assert.equal(status, 1);
  });

  // The limit counts all of a user's processes, and does not hold for root.
  if (process.getuid() === 0) {
    it('names the limit on processes, whichever stage of a launch meets it', async () => {
      const statuses = new Set();
      for (const limit of [3, 5, 7, 9, 12, 13, 14, 15, 16, 18, 30]) {
        // An id that nothing else runs as. The capability lets it into the checkout and into TMPDIR.
        const user = `--reuid ${2 ** 30 + process.pid * 32 + limit} --inh-caps +dac_override --ambient-caps +dac_override`;
        const { status, stderr } = await runScript(
          `setpriv ${user} prlimit --nproc=${limit} "$pmix" -n 4 sleep 0.2`,
        );
        if (status !== 0) assert.match(stderr, /ulimit -u/, `With a limit of ${limit}: ${stderr}`);
        statuses.add(status);
      }
      assert.deepEqual([...statuses], [1, 0]);
    });

    it('names a full temporary folder, whichever stage of a launch meets it', async () => {
      for (const inodes of [1, 2, 3, 6, 8]) {
        const full = `mount -t tmpfs -o nr_inodes=${inodes} full "$TMPDIR"; "$0" -n 8 true || ls "$TMPDIR"`;
        const { stdout, stderr } = await runScript('unshare -m sh -c "$1" "$pmix"', [full]);
        assert.match(stderr, /pmix run: .*(file system is full|folder exists, has room)/);
        assert.equal(stdout, '');
      }
    });
  }

  it('names a bad component of libpmix, and not TMPDIR', async () => {
    for (const name of ['PMIX_MCA_psec', 'PMIX_MCA_gds']) {
      const { status, stderr } = await run(['true'], { env: { [name]: 'nonesuch' } });
      assert.match(stderr, new RegExp(`pmix run: .*${name} is 'nonesuch'`));
      assert.doesNotMatch(stderr, /temporary folder/);
      assert.equal(status, 1);
    }
  });

  it('leaves the terminal alone after Ctrl-Z and bg, and reads it again after fg', async () => {
    const terminal = startRun(['-qefc', 'bash --norc --noediting -i', '/dev/null'], {
      command: ['script'],
      env: { HISTFILE: '', SHELL: '/bin/sh' },
    });
    let screen = '';
    terminal.child.stdout.on('data', (data) => (screen += data));
    const type = async (keys, expected) => {
      screen = '';
      terminal.child.stdin.write(keys);
      await until(() => expected.test(screen), `the terminal showed ${expected}`);
      return expected.exec(screen);
    };
    const job = `sh -c 'echo launcher $PPID.; while read line; do echo "read <$line>"; done'`;
    const [, pid] = await type(`'${pmixCommand[1]}' run ${job}\n`, /launcher (\d+)\./);
    await type('first\n', /read <first>/);
    await type('\x1a', /Stopped/);
    // The shell is busy while the second line comes, so the launcher would be first to read it.
    await type('bg; sleep 0.5; echo in the $((0)) background; sleep 0.5\n', /0 background/);
    await type('echo $((6 * 7))\n', /42/);
    assert.notEqual(stateOf(pid), 'T');
    await type('fg\n', /launcher/);
    await type('second\n', /read <second>/);
    terminal.child.stdin.write('\x04');
    await until(() => !stateOf(pid), 'the job had ended');
    terminal.child.stdin.write('exit\n');
    assert.equal((await terminal.ended()).status, 0);
  });
});
