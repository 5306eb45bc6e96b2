import assert from 'node:assert/strict';
import { join } from 'node:path';
import ts from 'typescript';
import { checkout } from '../support/stack.js';

const preamble = `import { allValues, Client, Proc, required, typed, type Directives, type Info } from 'pmix';
declare const pmix: Client; declare const info: Info; void [allValues, Proc, required, typed, info];`;

const right = [
  "const size: number = await pmix.get(pmix.job, 'PMIX_UNIV_SIZE');",
  "const host: string = await pmix.get(pmix.self, 'PMIX_HOSTNAME');",
  'const id: bigint | undefined = info.PMIX_GROUP_CONTEXT_ID;',
  "const ports: number[] = await pmix.allgather('port', 4000);",
  "await pmix.fence(null, { PMIX_COLLECT_DATA: required(true), PMIX_TIMEOUT: 5n, 'site.key': 1 });",
  "await pmix.fence(null, [['PMIX_TIMEOUT', 1], ['key', 'value']]);",
  'await pmix.fence(null, info);',
  'const rss: number | undefined = info.PMIX_PROC_RESOURCE_USAGE?.[0]?.PMIX_PROC_RSS;',
  "const hosts: string[] = allValues(info, 'PMIX_HOSTNAME');",
  'const usage: Directives = { PMIX_PROC_RESOURCE_USAGE: [{ PMIX_PROC_RSS: 1 }, info] };',
  "await pmix.groupConstruct('g', [pmix.self], { PMIX_GROUP_BOOTSTRAP: 2, PMIX_GROUP_ADD_MEMBERS: pmix.peers });",
  "pmix.put('key', typed('uint32[]', [1, 2n]));",
];

const wrong = [
  'info.PMIX_PROC_RESOURCE_USAGE?.PMIX_PROC_RSS;',
  "const size: string = await pmix.get(pmix.job, 'PMIX_UNIV_SIZE');",
  "await pmix.get(pmix.job, 'PMIX_UNIVERSE_SIZE');",
  "await pmix.fence(null, { PMIX_COLLECT_DATA: 'yes' });",
  'await pmix.fence(null, { PMIX_COLECT_DATA: true });',
  'await pmix.fence(null, { PMIX_TIMEOUT: 1, PMIX_COLECT_DATA: true });',
  "await pmix.fence(null, { PMIX_TIMEOUT: required('1') });",
  "await pmix.groupConstruct('g', [pmix.self], { PMIX_GROUP_BOOTSTRAP: true });",
  "await pmix.groupConstruct('g', [pmix.self], { PMIX_GROUP_ADD_MEMBERS: [1] });",
  "await pmix.groupConstruct('g', null, { PMIX_GROUP_INFO: { PMIX_GROUP_LOCAL_CID: '1' } });",
  "pmix.put('key', typed('uint32', '1'));",
  "pmix.put('key', typed('uint33', 1));",
  "pmix.put('key', { field: 1 });",
  "await pmix.on('PMIX_ERR_NO_SUCH', () => {});",
];

describe('the types of attributes', () => {
  const lines = [...right, ...wrong];
  const refused = new Map();

  before(() => {
    const file = join(checkout, 'examples/probe.ts');
    const text = [...lines.map((line) => `{ ${line} }`), preamble].join('\n');
    const options = {
      strict: true,
      module: ts.ModuleKind.NodeNext,
      target: ts.ScriptTarget.ESNext,
      skipLibCheck: true,
      types: ['node'],
    };
    const host = ts.createCompilerHost(options);
    const { readFile } = host;
    host.readFile = (name) => (name === file ? text : readFile(name));
    const program = ts.createProgram([file], options, host);
    const source = program.getSourceFile(file);
    for (const { start, messageText } of program.getSemanticDiagnostics(source)) {
      const line = lines[source.getLineAndCharacterOfPosition(start).line];
      refused.set(line, ts.flattenDiagnosticMessageText(messageText, '\n'));
    }
    assert.equal(refused.get(undefined), undefined);
  });

  for (const line of right) it(`take ${line}`, () => assert.equal(refused.get(line), undefined));
  for (const line of wrong) it(`refuse ${line}`, () => assert.ok(refused.has(line)));
});
