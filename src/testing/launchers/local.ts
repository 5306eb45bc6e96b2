// This package's own host, which needs nothing but libpmix.
import { LocalHost } from '../../host/index.js';
import type { LauncherSettings, TestLauncher } from './launcher.js';

export async function startLocal({ tmpdir, env }: LauncherSettings): Promise<TestLauncher> {
  const host = (await LocalHost.start({ tmpdir, env })).unref();
  return {
    pid: host.pid,
    uri: host.uri,
    async launch({ programs, env, recoverable, args, onOutput }) {
      if (args.length > 0) throw new TypeError("The launcher 'local' takes no launcherArgs");
      const apps = programs.map((program) => ({ ...program, env: { ...env, ...program.env } }));
      const job = await host.launch(apps, { recoverable });
      const follow = async () => {
        for await (const { stream, data } of job.output) onOutput(stream, data);
        const { status, failures } = await job.wait();
        for (const { message } of failures) onOutput('stderr', Buffer.from(`${message}\n`));
        return status;
      };
      const lost = ({ message }: Error) => {
        onOutput('stderr', Buffer.from(`${message}\n`));
        return 1;
      };
      return {
        nspace: job.nspace,
        ended: follow().catch(lost),
        cancel: () => void job.kill('SIGKILL'),
        endsRanksSafely: true,
      };
    },
  };
}
