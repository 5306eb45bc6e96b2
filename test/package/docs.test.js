// The manual's code compiles and its links lead somewhere.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tool } from '../../scripts/commands.js';
import { checkout } from '../support/stack.js';
import { succeed } from './commands.js';

const pages = ['', 'docs', 'examples', 'bench']
  .flatMap((folder) => readdirSync(join(checkout, folder)).map((file) => join(folder, file)))
  .filter((file) => file.endsWith('.md'));

const read = (page) => readFileSync(join(checkout, page), 'utf8');
const codeBlocks = /^ *```(\w*).*\n([^]*?)^ *```/gm;
const prose = (page) => read(page).replace(codeBlocks, '');

/** What a block may use without declaring it. */
const givens = `
declare const pmix: import('pmix').Client;
declare const tool: import('pmix').Tool;
declare const server: import('pmix').Server;
declare const group: import('pmix').Group;
`;

function anchorsOf(page) {
  const headings = [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, text]) => text.toLowerCase());
  return headings.map((text) => text.replace(/[^\p{L}\d _-]/gu, '').replaceAll(' ', '-'));
}

function linksOf(page) {
  const text = prose(page).replace(/`[^`\n]*`/g, '');
  return [...text.matchAll(/\]\(([^)\s]+)\)/g)]
    .map(([, link]) => link)
    .filter((link) => !/^\w+:/.test(link))
    .map((link) => link.split('#'))
    .map(([path, anchor]) => ({ page, target: path ? join(dirname(page), path) : page, anchor }));
}

describe('the manual', () => {
  it('has TypeScript blocks that compile', function () {
    this.timeout(180_000);
    const folder = join(checkout, 'build/manual');
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    for (const page of pages) {
      const text = read(page);
      for (const { 1: language, 2: code, index } of text.matchAll(codeBlocks)) {
        if (language !== 'ts' && language !== 'typescript') continue;
        // Blank lines in front make an error's line number that of the page.
        const line = text.slice(0, index).split('\n').length;
        writeFileSync(join(folder, `${page.replace('/', '-')}.${line}.ts`), '\n'.repeat(line) + code);
      }
    }
    assert.notDeepEqual(readdirSync(folder), []);
    const compilerOptions = {
      rootDir: '.',
      noEmit: true,
      declaration: false,
      declarationDir: null,
      tsBuildInfoFile: 'info',
    };
    const project = { extends: '../../tsconfig.json', compilerOptions, include: ['.'] };
    writeFileSync(join(folder, 'givens.d.ts'), givens);
    writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(project));
    succeed([tool('tsc')], { cwd: folder });
  });

  it('links only to files and headings that exist', () => {
    const isBroken = ({ target, anchor }) =>
      !existsSync(join(checkout, target)) || (anchor && !anchorsOf(target).includes(anchor));
    assert.deepEqual(pages.flatMap(linksOf).filter(isBroken), []);
  });

  it('names only npm scripts that exist', () => {
    const { scripts } = JSON.parse(read('package.json'));
    const named = pages.flatMap((page) => read(page).match(/(?<=npm run )[\w:-]+/g) ?? []);
    const unknown = named.filter((name) => !Object.hasOwn(scripts, name));
    assert.deepEqual(unknown, []);
  });

  it('has a link to every page', () => {
    const links = pages.flatMap(linksOf).filter(({ page, target }) => page !== target);
    const orphans = pages.filter(
      (page) => page.startsWith('docs/') && !links.some(({ target }) => target === page),
    );
    assert.deepEqual(orphans, []);
  });
});
