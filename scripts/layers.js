/** What src has, lowest first. Each imports only from those before it. */
// prettier-ignore
export const layers = [
  'base', 'binding', 'quirks', 'remote', 'probe', 'codec', 'runtime', 'role', 'server', 'client', 'tool', 'index.ts',
  'links', 'session', 'pmi1', 'host', 'compute', 'testing', 'cli',
];
