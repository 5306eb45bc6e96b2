// Keeps libpmix from deleting a user's TMPDIR, with everything in it, at finalize.
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { WireInfo } from '../binding/addon.js';
import { directive, replacing } from '../codec/directives.js';
import { libraryHas } from '../quirks/index.js';
import { needsVersion } from '../quirks/support.js';

const systemRoles = [
  'PMIX_SERVER_SYSTEM_SUPPORT',
  'PMIX_SERVER_SCHEDULER',
  'PMIX_SERVER_SYS_CONTROLLER',
] as const;

function endangered(
  info: readonly WireInfo[],
  name: 'PMIX_SERVER_TMPDIR' | 'PMIX_SYSTEM_TMPDIR',
): string | undefined {
  const { env } = process;
  const folder = directive(info, name) ?? env[name] ?? env['TMPDIR'] ?? env['TEMP'] ?? env['TMP'] ?? '/tmp';
  const mode = statSync(folder, { throwIfNoEntry: false })?.mode;
  return mode !== undefined && (libraryHas('deletesAnyTmpdir') || (mode & 0o755) !== 0o755)
    ? folder
    : undefined;
}

/** Runs `start` with directives under which libpmix deletes only a folder that was made for it. */
export async function sparingFolders<T>(
  info: WireInfo[],
  operation: string,
  start: (info: WireInfo[]) => Promise<T>,
): Promise<T> {
  if (!libraryHas('deletesPrivateTmpdir')) return start(info);
  // Tools look for this file in the folder itself.
  const system = systemRoles.some((name) => directive(info, name)) && endangered(info, 'PMIX_SYSTEM_TMPDIR');
  if (system) {
    const remedy = libraryHas('deletesAnyTmpdir')
      ? ''
      : ' Give PMIX_SYSTEM_TMPDIR one whose mode includes 755.';
    const what = `A system server in the folder ${system}`;
    throw needsVersion('deletesPrivateTmpdir', what, operation, `It would delete the folder.${remedy}`);
  }
  const announces =
    directive(info, 'PMIX_SERVER_TOOL_SUPPORT') || directive(info, 'PMIX_SERVER_SESSION_SUPPORT');
  const parent = announces && endangered(info, 'PMIX_SERVER_TMPDIR');
  if (!parent) return start(info);
  const folder = mkdtempSync(join(parent, 'pmix-'));
  try {
    return await start(replacing(info, { PMIX_SERVER_TMPDIR: folder }));
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}
