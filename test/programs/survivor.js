// A rank of a recoverable job of two, of which rank 0 fails as the argument says. Rank 1 publishes what it has learnt.
import { Client } from 'pmix';

const [how] = process.argv.slice(2);
const pmix = await Client.init();
const failures = pmix.events(['PMIX_ERR_PROC_ABORTED_BY_SIG', 'PMIX_ERR_EXIT_NONZERO_TERM']);
await failures.ready;
await pmix.fence();
if (pmix.self.rank === 0) {
  if (how === 'killed') process.kill(process.pid, 'SIGKILL');
  if (how === 'finalized') await pmix.finalize();
  process.exit(3);
}
const { code, info } = (await failures.next()).value;
const fence = await pmix.fence().then(
  () => 'succeeded',
  () => 'failed',
);
const news = `${code} ${info.PMIX_EVENT_AFFECTED_PROC.rank} ${info.PMIX_EXIT_CODE}, fence ${fence}`;
await pmix.publish({ [`news of ${pmix.job.nspace}`]: news }, { PMIX_PERSISTENCE: 'PMIX_PERSIST_SESSION' });
await pmix.finalize();
