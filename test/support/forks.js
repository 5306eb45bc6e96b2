import { preload } from './programs.js';

/** The variables with which a process's forks go as its TEST_FORKS says: see test/programs/forks.c. */
export const faultyForks = () => ({
  LD_PRELOAD: [process.env.LD_PRELOAD, preload('forks')].filter(Boolean).join(':'),
});
