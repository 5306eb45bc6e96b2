import { createRequire } from 'node:module';

export const packageVersion = (): string =>
  (createRequire(import.meta.filename)('../../package.json') as { version: string }).version;
