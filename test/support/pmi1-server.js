import { Pmi1Server } from 'pmix/pmi1';

export const init = 'cmd=init pmi_version=1 pmi_subversion=1';

/** A server with every rank connected. A rank's `say` sends lines, and returns the replies since it last did. */
export function openJob(options = {}) {
  const aborts = [];
  const server = new Pmi1Server({ name: 'job', size: 1, abort: (reason) => aborts.push(reason), ...options });
  const ranks = Array.from({ length: options.localSize ?? options.size ?? 1 }, (_, rank) => {
    const replies = [];
    const connection = server.connect(rank, (text) => replies.push(text.replace(/\n$/, '')));
    const write = (bytes) => (connection.receive(Buffer.from(bytes)), replies.splice(0));
    const say = (...lines) => write(lines.map((line) => `${line}\n`).join(''));
    const ask = async (...lines) => {
      const prompt = say(...lines);
      await new Promise(setImmediate);
      return [...prompt, ...say()];
    };
    return { write, say, ask, close: (status) => connection.close(status) };
  });
  return { server, ranks, aborts };
}

/** Likewise, with every rank initialised. */
export function startJob(options) {
  const job = openJob(options);
  for (const rank of job.ranks) rank.say(init);
  return job;
}
