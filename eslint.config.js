import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { layers } from './scripts/layers.js';

const versions = {
  regex: '/(binding/release|quirks/(prrte|slurm))\\.js$',
  message: 'Releases and launchers are told apart in src/quirks. Ask for a quirk by its name.',
};

/** Type imports count too. */
function importsOf(layer, row) {
  const later = layers.slice(row + 1).map((name) => (name === 'index.ts' ? 'index\\.js$' : `${name}/`));
  const isEntry = layer === 'index.ts';
  const direction = {
    regex: `^(${isEntry ? '\\./' : '\\.\\./'})+(${later.join('|')})`,
    message: `src/${layer} imports only from the layers before it. See docs/architecture.md.`,
  };
  const patterns = [
    ...(later.length > 0 ? [direction] : []),
    ...(row > layers.indexOf('quirks') ? [versions] : []),
  ];
  return {
    files: [isEntry ? 'src/index.ts' : `src/${layer}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
}

export default defineConfig(
  globalIgnores(['build/', 'dist/', 'prebuilds/']),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.nodeBuiltin },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'max-lines': ['error', 400],
      'no-warning-comments': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      // A method is async so that bad input rejects its promise, whether or not it waits for anything.
      '@typescript-eslint/require-await': 'off',
      // Passing on what was caught, or a signal's reason, keeps the cause as it was.
      '@typescript-eslint/prefer-promise-reject-errors': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  layers.map(importsOf),
  {
    files: ['src/base/generated/**', 'src/codec/{attribute-types,descriptions}.ts'],
    rules: { 'max-lines': 'off' },
  },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
  {
    files: ['**/*.cjs'],
    languageOptions: { globals: globals.node },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
);
