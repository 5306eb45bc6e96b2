// A CMake project whose MPIEXEC_EXECUTABLE is the command.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isInstalled } from '../../scripts/stacks/stacks.js';
import { checkout, pmixCommand, stack } from '../support/stack.js';

const project = `cmake_minimum_required(VERSION 3.16)
project(sample C)
find_package(MPI REQUIRED)
enable_testing()
add_executable(layout "${join(checkout, 'test/programs/mpi/layout.c')}")
target_link_libraries(layout MPI::MPI_C)
set(launch \${MPIEXEC_EXECUTABLE} \${MPIEXEC_NUMPROC_FLAG} 3 \${MPIEXEC_PREFLAGS} $<TARGET_FILE:layout>)
add_test(NAME sums COMMAND \${launch})
add_test(NAME aborts COMMAND \${launch} 1 42)
`;

describe('ctest', () => {
  let cwd;
  before(() => (cwd = mkdtempSync(join(tmpdir(), 'ctest-'))));
  after(() => rmSync(cwd, { recursive: true }));

  const run = (command, ...args) =>
    spawnSync(command, args, { cwd, encoding: 'utf8', timeout: 50_000, killSignal: 'SIGKILL' });

  if (!isInstalled('cmake')) return;

  it('runs MPI tests through pmix, and sees one fail', () => {
    writeFileSync(join(cwd, 'CMakeLists.txt'), project);
    symlinkSync(pmixCommand[1], join(cwd, 'pmix'));
    const settings = [`-DMPIEXEC_EXECUTABLE=${join(cwd, 'pmix')}`, '-DMPIEXEC_PREFLAGS=--oversubscribe'];
    for (const args of [
      ['.', `-DMPI_C_COMPILER=${stack.mpis[stack.openmpi].mpicc}`, ...settings],
      ['--build', '.'],
    ]) {
      const { status, stdout, stderr } = run('cmake', ...args);
      assert.equal(status, 0, stdout + stderr);
    }
    const { stdout } = run('ctest', '--verbose');
    assert.match(stdout, /2 of 3: sum 3, local 3[^]*sums \.+ +Passed/);
    assert.match(stdout, /pmix run: rank 1 .* aborted with status 42[^]*aborts \.+\*+Failed/);
  });
});
