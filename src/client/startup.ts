// Why a client could not start, in words that name the fix. libpmix itself gives little more than a status.
import { statusTable } from '../base/generated/statuses.js';
import { library } from '../binding/loader.js';
import { explainComponents } from '../quirks/components.js';
import { versionGap } from '../quirks/support.js';

export function explainInit(status: number): string {
  const { path, version, passedOver } = library();
  const { env } = process;
  const hints = [explainComponents() ?? []].flat();
  const modes = env['PMIX_SECURITY_MODE']?.split(',') ?? [];
  if (modes[0] === 'munge') {
    hints.push(
      'The server wants munge credentials. Check that munged runs on this node and that this libpmix was built ' +
        "with munge, or set NODE_PMIX_LIBRARY to the launcher's own libpmix.",
    );
  }
  if (versionGap()) {
    hints.push(`The server runs PMIx ${env['PMIX_VERSION']}; set NODE_PMIX_LIBRARY to its libpmix.`);
  }
  if (status === statusTable.PMIX_ERR_UNREACH) {
    hints.push('Check that the launcher is still running, and that no other process has taken this rank.');
  } else if (/shmem|ds12|ds21/.test(env['PMIX_GDS_MODULE'] ?? '')) {
    hints.push(
      'If the shared-memory data store could not be mapped at its address, set PMIX_MCA_gds=hash for the job.',
    );
  }
  for (const other of passedOver) hints.push(`${other.path} could not be loaded: ${other.reason}.`);
  return `The launcher's server did not accept this process, which uses ${path} (${version}). ${hints.join(' ')}`;
}
