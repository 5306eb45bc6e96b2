// Two parents and three children: the last child leaves and exits, a parent is killed, and a spare is spawned.
// As a program, a child.
import assert from 'node:assert/strict';
import { Session } from 'pmix/session';

export const child = { command: process.execPath, args: [import.meta.filename], count: 3 };

export async function growAndShrink(session, five) {
  await five.barrier();
  if (five.rank === 4) {
    await five.free();
    await session.finalize();
    process.exit(0);
  }
  await assert.rejects(five.allgather(1), { code: 'PMIX_GROUP_LEFT' });
  const four = await five.shrink();
  await four.barrier();
  if (four.rank === 1) process.kill(process.pid, 'SIGKILL');
  await assert.rejects(four.allgather(1), {
    code: 'PMIX_GROUP_MEMBER_FAILED',
    failed: [four.group.members[1]],
  });
  const three = await four.shrink();
  const ranks = await three.allgather(five.rank);
  const mended = await three.spawn([{ ...child, args: [...child.args, 'spare'], count: 1 }], {
    PMIX_BINDTO: 'none',
  });
  await three.free();
  await mended.free();
  return [...ranks, mended.size];
}

if (process.argv[1] === import.meta.filename) {
  const session = await Session.init();
  const joined = await session.parent();
  await (process.argv[2] === 'spare' ? joined.free() : growAndShrink(session, joined));
  await session.finalize();
}
