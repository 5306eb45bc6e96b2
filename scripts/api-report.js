// Usage: node scripts/api-report.js [--update]
// Compares the declarations in build/lib with the committed report of the public API, or rewrites the report.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { checkout, fail } from './commands.js';

const { update } = parseArgs({ options: { update: { type: 'boolean' } } }).values;
const packageJsonFullPath = join(checkout, 'package.json');
const { exports } = JSON.parse(readFileSync(packageJsonFullPath, 'utf8'));

// API Extractor takes one entry point, so each of the package's becomes a namespace in one.
const folder = join(checkout, 'build/api');
const entry = join(folder, 'index.d.ts');
const namespaces = Object.entries(exports)
  .filter(([, file]) => file.import)
  .map(([path, file]) => [`pmix${path.slice(1).replace('/', '_')}`, file.import.replace('./dist', '../lib')])
  .map(([name, file]) => `import * as ${name} from '${file}';\nexport { ${name} };\n`);
mkdirSync(folder, { recursive: true });
writeFileSync(entry, namespaces.join(''));

const silent = { default: { logLevel: 'none' } };
const config = ExtractorConfig.prepare({
  packageJsonFullPath,
  configObjectFullPath: undefined,
  configObject: {
    projectFolder: checkout,
    mainEntryPointFilePath: entry,
    newlineKind: 'lf',
    compiler: { overrideTsconfig: { extends: './tsconfig.json', include: [], files: [entry] } },
    apiReport: {
      enabled: true,
      reportFolder: join(checkout, 'test/package'),
      reportTempFolder: folder,
      includeForgottenExports: true,
    },
    messages: {
      compilerMessageReporting: { default: { logLevel: 'error' } },
      extractorMessageReporting: silent,
      tsdocMessageReporting: silent,
    },
  },
});
const { succeeded } = Extractor.invoke(config, { localBuild: update, printApiReportDiff: !update });
if (!succeeded) fail('The public API is not the one in its report. If that is meant, run: npm run api');
