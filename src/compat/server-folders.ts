// libpmix 4 takes a folder for its own making if it has to widen the mode to 755 for a rendezvous file, and at
// finalize deletes it with everything in it. A user's private TMPDIR is such a folder.
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { directive, without } from '../core/directives.js';
import { encodeDirectives } from '../core/encode.js';
import type { WireInfo } from '../native.js';
import { needsVersion } from './support.js';
import { libraryMajor } from './version.js';

function endangered(
  info: readonly WireInfo[],
  name: 'PMIX_SERVER_TMPDIR' | 'PMIX_SYSTEM_TMPDIR',
): string | undefined {
  const { env } = process;
  const folder = directive(info, name) ?? env[name] ?? env['TMPDIR'] ?? env['TEMP'] ?? env['TMP'] ?? '/tmp';
  const mode = statSync(folder, { throwIfNoEntry: false })?.mode;
  return mode !== undefined && (mode & 0o755) !== 0o755 ? folder : undefined;
}

/** Runs `start` with directives under which libpmix deletes only a folder that was made for it. */
export async function sparingFolders<T>(
  info: WireInfo[],
  start: (info: WireInfo[]) => Promise<T>,
): Promise<T> {
  if (libraryMajor() >= 5) return start(info);
  // Tools look for this file in the folder itself.
  const system = directive(info, 'PMIX_SERVER_SYSTEM_SUPPORT') && endangered(info, 'PMIX_SYSTEM_TMPDIR');
  if (system) {
    const advice = 'It would delete the folder. Give PMIX_SYSTEM_TMPDIR one whose mode includes 755.';
    throw needsVersion(5, `A system server in the private folder ${system}`, 'Server.start', advice);
  }
  const announces =
    directive(info, 'PMIX_SERVER_TOOL_SUPPORT') || directive(info, 'PMIX_SERVER_SESSION_SUPPORT');
  const parent = announces && endangered(info, 'PMIX_SERVER_TMPDIR');
  if (!parent) return start(info);
  const folder = mkdtempSync(join(parent, 'pmix-'));
  try {
    return await start([
      ...without(info, 'PMIX_SERVER_TMPDIR'),
      ...encodeDirectives({ PMIX_SERVER_TMPDIR: folder }),
    ]);
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}
