// docs/functions.md against this stack's headers, the package's declarations and the tests.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as pmix from 'pmix';
import { checkout, pmixHeaders, stack } from '../support/stack.js';

const read = (...path) => readFileSync(join(...path), 'utf8');
const readAll = (folder, ending) =>
  readdirSync(join(checkout, folder), { recursive: true })
    .filter((file) => file.endsWith(ending))
    .map((file) => read(checkout, folder, file))
    .join('\n');
const captures = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1]);

const headers = ['pmix.h', 'pmix_common.h', 'pmix_tool.h', 'pmix_server.h', 'pmix_deprecated.h']
  .filter((file) => existsSync(join(pmixHeaders(), file)))
  .map((file) => read(pmixHeaders(), file).replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, ''))
  .join('\n');
const functions = captures(headers, /PMIX_EXPORT[^;(]*?\b(PMIx_\w+?)(?:_nb)?\s*\(/g);
const upcalls = captures(/struct pmix_server_module_\w+ \{(.*?)\}/s.exec(headers)[1], /(\w+);/g);

const structs = `Value Info Argv Proc Pdata App Query Regattr Coord Topology Cpuset Geometry Device Endpoint Envar
  Byte_object Data_array Data_buffer Node_pid Regex2 Resource_unit Multicluster_nspace (Proc|Disk|Net|Node)_stats`;
const helpers = [
  new RegExp(`^PMIx_(${structs.split(/\s+/).join('|')})_(?!info$)`),
  /^PMIx_(Load_(key|nspace|procid)|Check_\w+|Xfer_procid|\w+_(in)?valid|Setenv|Fabric_construct)$/,
  /^PMIx_(?!server_|Parse_|Get_|Error_)\w+_string$/,
];

const rows = captures(read(checkout, 'docs/functions.md'), /^\|( `[^|]*\|[^|]*\|[^|]*)\|$/gm).map((row) => {
  const [names, methods, note] = row.split('|');
  return { names: captures(names, /`(\w+)`/g), methods: captures(methods, /`([\w.]+)`/g), note: note.trim() };
});
const listed = rows.flatMap(({ names }) => names);
const methods = rows.flatMap((row) => row.methods);

describe('the table of C functions', () => {
  it('has every operation and upcall of the headers', () => {
    const operations = functions.filter((name) => !helpers.some((helper) => helper.test(name)));
    assert.ok(operations.length > 80 && upcalls.length >= 28, 'the headers were read');
    assert.deepEqual(
      [...operations, ...upcalls].filter((name) => !listed.includes(name)),
      [],
    );
  });

  if (stack.pmix >= 7) {
    it('has nothing that the newest headers lack', () => {
      assert.deepEqual(
        listed.filter((name) => !functions.includes(name) && !upcalls.includes(name)),
        [],
      );
    });
  }

  it('gives a reason wherever it gives no method', () => {
    assert.deepEqual(
      rows.filter((row) => row.methods.length === 0 && !row.note),
      [],
    );
  });

  it('names only methods that exist', () => {
    const declarations = readAll('dist', '.d.cts');
    const exists = (method) => {
      const [owner, name] = method.split('.');
      if (!name || pmix[owner])
        return name ? name in pmix[owner] || name in pmix[owner].prototype : owner in pmix;
      const bodies = captures(declarations, new RegExp(`(?:class|interface) ${owner}\\b(.*?)\\n\\}`, 'gs'));
      return bodies.some((body) => new RegExp(`\\n +${name}[(?<]`).test(body));
    };
    assert.deepEqual(
      methods.filter((method) => !exists(method)),
      [],
    );
  });

  it('names only methods that a test uses', () => {
    const tests = readAll('test', '.test.js');
    const used = (method) => {
      const name = method.split('.').at(-1);
      return new RegExp(method.startsWith('Handlers.') ? `\\b${name}\\b` : `\\b${name}\\(|'${name}'`).test(
        tests,
      );
    };
    assert.deepEqual(
      methods.filter((method) => !used(method)),
      [],
    );
  });
});
