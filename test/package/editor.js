// What TypeScript's language service tells an editor about the package.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import ts from 'typescript';
import { checkout } from '../support/stack.js';

const start = `
import { Client, Proc, Server, Tool, required, typed } from 'pmix';
import type { DirectiveObject, FenceDirectives, Info, Value } from 'pmix';
declare const pmix: Client, tool: Tool, server: Server, info: Info, key: string, any: DirectiveObject;
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare const is: <Wanted>() => <Got>(got: Got, ...same: Same<Got, Wanted> extends true ? [] : [never]) => void;
`;

const options = {
  strict: true,
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.NodeNext,
  types: ['node'],
  typeRoots: [join(checkout, 'node_modules/@types')],
};

export function inAnEditor(project) {
  describe('in an editor', () => {
    let [text, version] = ['', 0];
    let file, service;
    before(() => {
      file = join(project(), 'edited.mts');
      service = ts.createLanguageService({
        ...ts.sys,
        useCaseSensitiveFileNames: () => true,
        getCompilationSettings: () => options,
        getDefaultLibFileName: ts.getDefaultLibFilePath,
        getScriptFileNames: () => [file],
        getScriptVersion: (name) => String(name === file ? version : 0),
        getScriptSnapshot: (name) =>
          ts.ScriptSnapshot.fromString(name === file ? text : (ts.sys.readFile(name) ?? '')),
      });
    });

    /** The cursor is at the ^. */
    function open(code) {
      [text, version] = [start + code.replace('^', ''), version + 1];
      return start.length + code.indexOf('^');
    }

    function hover(code) {
      const { displayParts, documentation } = service.getQuickInfoAtPosition(file, open(code));
      return `${ts.displayPartsToString(displayParts)}\n${ts.displayPartsToString(documentation)}`;
    }

    const completions = (code) =>
      service
        .getCompletionsAtPosition(file, open(code), {})
        .entries.map(({ name }) => name)
        .sort();

    function errors(code) {
      open(code);
      return service
        .getSemanticDiagnostics(file)
        .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'))
        .join('\n');
    }

    it("shows an attribute's type, meaning, key and first version", () => {
      const given = hover(`pmix.groupConstruct('id', null, { PMIX_GROUP_BOOT^STRAP: 2 })`);
      assert.match(
        given,
        /: Directive<number \| bigint>\n\w.*leader.*\. Key `pmix.grp.btstrp`, C type `size`, since PMIx \d\.$/,
      );
      assert.match(
        hover('info.PMIX_JOB^_SIZE'),
        /: number \| undefined\nHow many processes.*`pmix.job.size`/,
      );
    });

    it("offers a call's own directives, with their meanings", () => {
      const fence = [
        'ALL_CLONES_PARTICIPATE',
        'COLLECTIVE_ALGO',
        'COLLECTIVE_ALGO_REQD',
        'COLLECT_DATA',
        'COLLECT_GENERATED_JOB_INFO',
        'TIMEOUT',
      ];
      assert.deepEqual(
        completions('pmix.fence(null, { ^ })'),
        fence.map((name) => `PMIX_${name}`),
      );
      const at = open('pmix.fence(null, { PMIX_TIMEOUT: 1, ^ })');
      const { documentation } = service.getCompletionEntryDetails(file, at, 'PMIX_COLLECT_DATA');
      assert.match(ts.displayPartsToString(documentation), /`pmix.collect`/);
      assert.ok(completions(`pmix.get(pmix.job, 'PMIX_JOB_SIZE', { ^ })`).includes('PMIX_OPTIONAL'));
      assert.ok(completions(`pmix.get(pmix.job, '^')`).includes('PMIX_JOB_SIZE'));
    });

    it("refuses another call's attribute and a misspelt one, also in a spread or a variable", () => {
      const misspelt = 'const mine = { PMIX_GROUP_LOCAL_CDI: 1, PMIX_TIMEOUT: 1 };';
      for (const [code, error] of [
        ['pmix.fence(null, { PMIX_JOB_SIZE: 7 })', /PMIX_JOB_SIZE is not for this call/],
        [
          `${misspelt} pmix.groupConstruct('id', null, { ...mine, PMIX_GROUP_BOOTSTRAP: 2 })`,
          /PMIX_GROUP_LOCAL_CDI is no attribute/,
        ],
        [`${misspelt} pmix.groupConstruct('id', null, mine)`, /PMIX_GROUP_LOCAL_CDI is no attribute/],
        ['pmix.fence(null, { timeout: 7 })', /timeout is no attribute/],
        [`pmix.fence(null, { PMIX_COLLECT_DATA: 'yes' })`, /not assignable/],
        [`pmix.spawn([{ command: 'a', directives: { PMIX_COLLECT_DATA: true } }])`, /PMIX_COLLECT_DATA/],
        [`server.generateRegex2('a', { PMIX_TIMEOUT: 1 })`, /not for this call/],
        [`pmix.get(pmix.job, 'PMIX_JOB_SIZ')`, /PMIX_JOB_SIZ"/],
        [`pmix.getMany([[pmix.job, 'PMIX_JOB_SIZ']])`, /PMIX_JOB_SIZ"/],
        [`const size: string = await pmix.get<string>(pmix.job, 'PMIX_JOB_SIZE')`, /not assignable/],
        [`const port: number = await pmix.get(pmix.self, 'port')`, /not assignable/],
        [`pmix.get<Date>(pmix.self, 'when')`, /constraint/],
      ])
        assert.match(errors(code), error, code);
    });

    it("leaves a site's keys, pairs and what came from PMIx open", () => {
      const code = `
        const own: FenceDirectives = { PMIX_TIMEOUT: required(3), 'site.priority': typed('uint8', 3) };
        const more = { 'site.plane': 'fast' };
        for (const directives of [own, info, any, undefined]) await pmix.fence(null, directives);
        await pmix.fence(null, info);
        await pmix.fence(null, any);
        await pmix.fence(null, key ? { PMIX_COLLECT_DATA: true } : { ...more, PMIX_TIMEOUT: 1 });
        await pmix.fence(null, [['PMIX_JOB_SIZE', 7]]);`;
      assert.equal(errors(code), '');
    });

    it('keeps the types of results', () => {
      const code = `
        is<number[]>()(await pmix.allgather('a', 4000));
        is<number[]>()(await pmix.allgather('a', typed('uint16', 4000)));
        is<bigint[]>()(await pmix.allgather('a', typed('size', 1)));
        is<Uint8Array[]>()(await pmix.allgather('a', Buffer.of(1)));
        is<number[][]>()(await pmix.allgather('a', new Float64Array(1)));
        is<string[][][]>()(await pmix.allgather('a', [['a']]));
        is<Proc[]>()(await pmix.allgather('a', pmix.self));
        is<Info[]>()(await pmix.allgather('a', info));
        is<number>()(await pmix.get(pmix.job, 'PMIX_JOB_SIZE'));
        is<number>()(await pmix.get<number>(pmix.self, 'port', { PMIX_TIMEOUT: 1 }));
        is<Value>()(await pmix.get(pmix.self, key));
        is<[number, string, Value]>()(await pmix.getMany([[job, 'PMIX_JOB_SIZE'], [self, 'PMIX_HOSTNAME'], [self, 'port']]));
        is<string[]>()(await pmix.getMany(peers.map((peer) => [peer, 'PMIX_HOSTNAME'])));
        is<number[]>()(await pmix.getMany<number>(peers.map((peer) => [peer, 'port'])));
        is<Value[]>()(await pmix.getMany(peers.map((peer) => [peer, key] as const)));`;
      for (const line of code.trim().split('\n'))
        assert.equal(errors(`const { job, self, peers } = pmix; ${line}`), '', line);
    });
  });
}
