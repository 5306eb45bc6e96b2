// Compiles the tests' C programs for the stack in use, when first asked. Each function returns the program's path.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkout, pmixHeaders, stack } from './stack.js';

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** `toolchain` gives the compiler and its flags, and is called only when there is something to compile. */
function compile(path, variant, toolchain) {
  const source = join(checkout, 'test', `${path}.c`);
  const output = join(checkout, 'build/test', stack.name, variant, path);
  const headers = readdirSync(dirname(source)).filter((file) => file.endsWith('.h'));
  const inputs = [source, import.meta.filename, ...headers.map((file) => join(dirname(source), file))];
  if (inputs.every((file) => statSync(file).mtimeMs < modified(output))) return output;

  mkdirSync(dirname(output), { recursive: true });
  // Another test file may be compiling or running the same program.
  const draft = `${output}.${process.pid}`;
  const [compiler, ...flags] = toolchain();
  execFileSync(compiler, ['-O1', '-g', '-Wall', '-pthread', source, '-o', draft, ...flags], {
    env: { ...process.env, LD_PRELOAD: undefined },
    stdio: 'pipe',
  });
  renameSync(draft, output);
  return output;
}

/** conda's libraries refer to its own newer runtime libraries, which the system's linker does not search. */
const linkFrom = (lib) => [`-L${lib}`, `-Wl,-rpath,${lib}`, '-Wl,--allow-shlib-undefined'];

function pmixToolchain() {
  return [
    'gcc',
    '-isystem',
    pmixHeaders(),
    `-DSTACK_PMIX_MAJOR=${stack.pmix}`,
    ...linkFrom(stack.lib),
    '-l:libpmix.so.2',
  ];
}

/** test/programs/NAME.c, linked with this stack's libpmix. The headers may be older: see STACK_PMIX_MAJOR. */
export const program = (name) => compile(`programs/${name}`, '', pmixToolchain);

/** test/upstream/NAME.c, likewise. */
export const upstreamProgram = (name) => compile(`upstream/${name}`, '', pmixToolchain);

/** test/programs/mpi/NAME.c, linked with one of `stack.mpis`. */
export function mpiProgram(name, mpi = stack.openmpi, folder = 'programs/mpi') {
  if (!stack.mpis[mpi]) throw new Error(`The environment ${stack.name} has no MPI named ${mpi}`);
  const { mpicc, prefix } = stack.mpis[mpi];
  // conda's mpicc works only with conda's compiler.
  return compile(`${folder}/${name}`, mpi, () =>
    mpicc ? [mpicc] : ['gcc', `-I${join(prefix, 'include')}`, ...linkFrom(join(prefix, 'lib')), '-lmpi'],
  );
}

/** bench/ranks/NAME.c, likewise. */
export const benchProgram = (name) => compile(`../bench/ranks/${name}`, 'bench', pmixToolchain);

/** test/programs/NAME.c as a library for LD_PRELOAD. */
export const preload = (name) => compile(`programs/${name}`, 'preload', () => ['gcc', '-shared', '-fPIC']);

/** test/programs/NAME.c as a Node addon, for `process.dlopen`. It may use this stack's libpmix. */
export const addon = (name) =>
  compile(`programs/${name}`, 'addon', () => [
    ...pmixToolchain(),
    '-shared',
    '-fPIC',
    `-I${join(checkout, 'node_modules/node-api-headers/include')}`,
  ]);
