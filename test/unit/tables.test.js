// The generated tables against the installed headers, as the C compiler reads them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attributeTable, olderKeys } from '../../build/lib/base/generated/attributes.js';
import * as constants from '../../build/lib/base/generated/constants.js';
import { olderStatuses, statusTable } from '../../build/lib/base/generated/statuses.js';
import { familyOf } from '../../scripts/tables/families.js';
import { readRelease } from '../../scripts/tables/headers.js';
import { correctedTypes, typeOf } from '../../scripts/tables/types.js';
import { newestHeaders, pmixHeaders } from '../support/stack.js';

const gcc = (folder, args, code) =>
  execFileSync('gcc', ['-w', '-isystem', folder, '-x', 'c', '-', ...args], {
    input: `#include <pmix_common.h>\n#include <stdio.h>\n${code}`,
    encoding: 'utf8',
  });

/** The macros whose value is a dotted string, which are the attributes. */
function keysIn(folder) {
  const macros = gcc(folder, ['-E', '-dM'], '').matchAll(/^#define (PMIX_\w+) "(.*\..*)"$/gm);
  return Object.fromEntries([...macros].map(([, name, key]) => [name, key]));
}

function numbersIn(folder, names) {
  const program = join(tmpdir(), 'numbers');
  const prints = names.map((name) => `printf("%lld\\n", (long long) (${name}));`);
  gcc(folder, ['-o', program], `int main(void) { ${prints.join('\n')} }`);
  const values = execFileSync(program, { encoding: 'utf8' }).split('\n');
  return Object.fromEntries(names.map((name, index) => [name, Number(values[index])]));
}

const mapOver = (names, valueOf) => Object.fromEntries(names.map((name) => [name, valueOf(name)]));

for (const folder of [pmixHeaders(), newestHeaders].filter(Boolean)) {
  const { major, attributes, numbers } = readRelease(folder);
  const older = (changes, name) => (major < changes[name]?.before ? changes[name] : {});

  describe(`the tables, against the headers of PMIx ${major}`, () => {
    it('have every attribute, with its key in that version', () => {
      const keys = keysIn(folder);
      const keyOf = (name) => older(olderKeys, name).key ?? attributeTable[name]?.[0];
      assert.ok(Object.keys(keys).length > 400);
      assert.deepEqual(mapOver(Object.keys(keys), keyOf), keys);
    });

    it('give no attribute of that version a later first version', () => {
      assert.deepEqual(
        [...attributes.keys()].filter((name) => attributeTable[name][2] > major),
        [],
      );
    });

    it('have every status and constant, with its number in that version', () => {
      const names = [...numbers.keys()].filter((name) => familyOf(name, numbers.get(name).cType));
      const all = Object.assign({}, statusTable, ...Object.values(constants));
      assert.ok(names.length > 300);
      assert.deepEqual(
        mapOver(names, (name) => older(olderStatuses, name).status ?? all[name]),
        numbersIn(folder, names),
      );
    });

    if (folder === newestHeaders) {
      it('type each attribute as its comment or its correction does', () => {
        const names = [...attributes.keys()];
        assert.deepEqual(
          mapOver(names, (name) => attributeTable[name][1]),
          mapOver(names, (name) => typeOf(name, attributes.get(name).declared)),
        );
      });
    }
  });
}

describe('the attribute table', () => {
  it('was generated after the last correction', () => {
    const types = mapOver([...correctedTypes.keys()], (name) => attributeTable[name]?.[1]);
    assert.deepEqual(types, Object.fromEntries(correctedTypes));
  });
});
