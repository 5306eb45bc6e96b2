// One TypeScript test file under each test runner, in a project that has the package.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { obstacleTo } from '../../scripts/stacks/enter.js';
import { checkout } from '../support/stack.js';
import { execute, succeed } from './commands.js';
import { inEnvironment, npmInstall } from './projects.js';

const file = 'harness.test.ts';
const bin = (name) => join(checkout, 'node_modules/.bin', name);
const linked = ['vitest', 'ts-jest', '@babel/preset-env', '@babel/preset-typescript', '@types/node'];
const nodeTest = ['--test', '--test-reporter=tap'];
const babel = {
  presets: [['@babel/preset-env', { targets: { node: 'current' } }], '@babel/preset-typescript'],
};
const compilerOptions = {
  target: 'es2022',
  lib: ['esnext'],
  types: ['node'],
  esModuleInterop: true,
  allowImportingTsExtensions: true,
  noEmit: true,
  skipLibCheck: true,
};

/** Each as its own manual sets it up, but for the time limit. */
const runners = {
  'node:test with tsx': {
    command: ['node', '--import', 'tsx', ...nodeTest, file],
    from: 'node:test',
    passed: /^# pass 7$/m,
  },
  'node:test with tsx, as CommonJS': {
    type: 'commonjs',
    command: ['node', '--import', 'tsx', ...nodeTest, file],
    from: 'node:test',
    passed: /^# pass 7$/m,
  },
  'mocha with tsx': {
    command: [bin('mocha'), '--require', 'tsx', '--ui', 'tdd', '--timeout', '60000', file],
    passed: /7 passing/,
  },
  vitest: {
    command: [bin('vitest'), 'run', '--testTimeout', '60000'],
    from: 'vitest',
    passed: /Tests +7 passed/,
  },
  'jest with Babel': {
    type: 'commonjs',
    manifest: { babel },
    command: [bin('jest'), '--testTimeout', '60000'],
    passed: /Tests: +7 passed/,
  },
  'ts-jest': {
    type: 'commonjs',
    manifest: { jest: { preset: 'ts-jest' } },
    command: [bin('jest'), '--testTimeout', '60000'],
    passed: /Tests: +7 passed/,
  },
  ...(!obstacleTo('node26') && {
    // It does not run on Node 20, so the checkout cannot have it.
    'vitest 5': {
      install: ['vitest@5.1.2', 'vite@8'],
      command: [
        ...inEnvironment('node26'),
        'node',
        'node_modules/.bin/vitest',
        'run',
        '--testTimeout',
        '60000',
      ],
      from: 'vitest',
      passed: /Tests +7 passed/,
    },
    'plain Node 26': {
      command: [...inEnvironment('node26'), 'node', ...nodeTest, file],
      from: 'node:test',
      passed: /^# pass 7$/m,
    },
  }),
};

function setUp(cwd, { type = 'module', manifest, from, install }) {
  cpSync(join(import.meta.dirname, 'runners'), cwd, { recursive: true });
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ type, ...manifest }));
  writeFileSync(join(cwd, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const text = readFileSync(join(cwd, file), 'utf8');
  if (from)
    writeFileSync(join(cwd, file), text.replace(/^declare const test.*/m, `import { test } from '${from}';`));
  if (install) succeed([...npmInstall, '--ignore-scripts', ...install], { cwd });
  for (const name of install ? [] : linked) {
    const link = join(cwd, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(checkout, 'node_modules', name), link);
  }
  return cwd;
}

function outputOf(command, cwd) {
  const { status, stdout, stderr } = execute(command, { cwd, env: { NO_COLOR: '1' } });
  assert.equal(status, 0, stdout + stderr);
  return stdout + stderr;
}

export function underEveryRunner(project) {
  for (const [index, [name, runner]] of Object.entries(runners).entries()) {
    it(`runs TypeScript tests under ${name}`, () => {
      assert.match(
        outputOf(runner.command, setUp(join(project(), `runner-${index}`), runner)),
        runner.passed,
      );
    });
  }

  it("has a rank's module in the coverage", () => {
    const cwd = setUp(join(project(), 'coverage'), { from: 'node:test' });
    const command = [
      bin('c8'),
      '--reporter=lcovonly',
      '--include=ranks.ts',
      'node',
      '--import',
      'tsx',
      '--test-name-pattern=a module',
      file,
    ];
    outputOf(command, cwd);
    const counts = readFileSync(join(cwd, 'coverage/lcov.info'), 'utf8');
    const lines = readFileSync(join(cwd, 'ranks.ts'), 'utf8').split('\n');
    const countOf = (text) =>
      Number(
        new RegExp(`^DA:${lines.findIndex((line) => line.includes(text)) + 1},(\\d+)`, 'm').exec(counts)[1],
      );
    assert.deepEqual([countOf('allgather'), countOf('No rank runs this')], [2, 0]);
  });
}
