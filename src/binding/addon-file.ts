// Finds and opens the addon's binary.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';

const root = dirname(import.meta.dirname);

/** In the order of node-gyp-build, which the install script asks. Loading it here would cost every rank 2 ms. */
const places = [
  'build/Release/pmix.node',
  'build/Debug/pmix.node',
  `prebuilds/linux-${process.arch}/pmix.glibc.node`,
  `prebuilds/linux-${process.arch}/pmix.musl.node`,
].map((place) => `${root}/${place}`);

const file = process.env['NODE_PMIX_ADDON'] || places.find((place) => existsSync(place));
if (!file)
  throw new Error(`No native build of pmix was found in ${root}. Compile one with: npm rebuild pmix`);

/** The optional addon is there too. */
export const addonFolder = dirname(resolve(file));

export const addon: unknown = createRequire(import.meta.filename)(resolve(file));
