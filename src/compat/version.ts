import { native } from '../native.js';

/** The first number in a version text such as "OpenPMIx 5.0.8 (PMIx Standard: 5.0)" or "4.2.2rc2". */
export function majorOf(version: string | undefined): number | undefined {
  const digits = /(\d+)\.\d+/.exec(version ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}

let loadedMajor: number | undefined;

/** The major version of the loaded libpmix. With none loaded there is nothing to make up for. */
export function libraryMajor(): number {
  return (loadedMajor ??= majorOf(native.loaded()?.[1])) ?? Infinity;
}

/** The major version of the server that started this process, which may differ from the library's. */
export function serverMajor(): number {
  return majorOf(process.env['PMIX_VERSION']) ?? libraryMajor();
}

/** Whether PRRTE started this process. */
export const underPrrte = (): boolean => process.env['PRTE_LAUNCHED'] !== undefined;
