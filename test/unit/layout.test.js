// The shape of src. ESLint sees to the direction between folders; this sees what it cannot, file by file.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { layers } from '../../scripts/layers.js';
import { checkout } from '../support/stack.js';

const sources = new Map(
  readdirSync(join(checkout, 'src'), { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => [file, readFileSync(join(checkout, 'src', file), 'utf8')]),
);

/** Types and `import()` count too. */
const imports = [...sources].flatMap(([file, text]) =>
  ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => [file, join(dirname(file), fileName).replace(/js$/, 'ts')]),
);

/** Those that can reach themselves. */
function inCycles(edges) {
  const reached = (start) => {
    const seen = new Set(edges.filter(([from, to]) => from === start && to !== start).map(([, to]) => to));
    for (const node of seen) for (const [from, to] of edges) if (from === node) seen.add(to);
    return seen;
  };
  return [...new Set(edges.map(([from]) => from))].filter((node) => reached(node).has(node)).sort();
}

/** A `let`, or a constant with something that fills up: an empty container or a cache. */
function variablesIn(file, text) {
  const fills = /new \w+(<.*>)?\(\)(?!\.)|^memoized\(|^(\[\]|\{\})$/;
  return ts
    .createSourceFile(file, text, ts.ScriptTarget.Latest, true)
    .statements.filter(ts.isVariableStatement)
    .flatMap(({ declarationList: { flags, declarations } }) =>
      declarations.filter(
        ({ initializer }) =>
          !(flags & ts.NodeFlags.Const) ||
          (initializer && !ts.isArrowFunction(initializer) && fills.test(initializer.getText())),
      ),
    )
    .map(({ name }) => name.getText());
}

describe('the sources', () => {
  const page = readFileSync(join(checkout, 'docs/architecture.md'), 'utf8');

  it('have no cycle of files but that of the types of values, which contain each other', () => {
    assert.deepEqual(
      inCycles(imports),
      ['attribute-types', 'attributes', 'structs', 'values'].map((name) => `codec/${name}.ts`),
    );
  });

  it('have no cycle of folders', () => {
    const folderOf = (file) => (file.includes('/') ? dirname(file) : file);
    assert.deepEqual(inCycles(imports.map((edge) => edge.map(folderOf))), []);
  });

  it('are all in a layer, and the architecture page has the layers in their order', () => {
    assert.deepEqual(readdirSync(join(checkout, 'src')).sort(), layers.toSorted());
    assert.deepEqual(
      Array.from(page.matchAll(/^\| `src\/([\w.]+)`/gm), ([, name]) => name),
      layers,
    );
  });

  it('keep at most 14 variables outside a runtime, which the architecture page explains', () => {
    const variables = [...sources].flatMap(([file, text]) => variablesIn(file, text));
    assert.ok(variables.length <= 14, variables.join());
    assert.deepEqual(
      variables.filter((name) => !page.includes(`\`${name}\``)),
      [],
    );
  });

  it("declare exactly the addon's operations", () => {
    const declared = sources.get('binding/operations.ts').matchAll(/^ {2}(\w+): takes</gm);
    const { operations } = createRequire(import.meta.url)('node-gyp-build')(checkout);
    assert.deepEqual(Array.from(declared, ([, name]) => name).sort(), Object.keys(operations).sort());
  });
});
