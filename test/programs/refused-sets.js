// A process whose launcher, if it has one, has neither process sets nor recoverable jobs.
import assert from 'node:assert/strict';
import { Session } from 'pmix/session';

const session = await Session.init({}, { singleton: true });
const refusal = (message) => ({ code: 'PMIX_ERR_NOT_SUPPORTED', message });
const spawn = (ofJob, directives) => session.client.spawn([{ command: 'true', directives }], ofJob);
const world = await session.group('mpi://WORLD');
await assert.rejects(session.definePset('set', world), refusal(/no process sets/));
await assert.rejects(spawn({ PMIX_PSET_NAME: 'set' }), refusal(/no process sets/));
await assert.rejects(spawn({}, { PMIX_PSET_NAME: 'set' }), refusal(/no process sets/));
await assert.rejects(spawn({ PMIX_JOB_RECOVERABLE: true }), refusal(/no recoverable jobs/));
await session.finalize();
console.log('refused');
