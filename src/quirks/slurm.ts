// Slurm's PMIx plugin. It does not state its release, so what is known of 22.05 is assumed of all.

/** An event from such a process gets its job step killed (test/upstream/slurm-event.c). */
export const isSlurmStep = ({ nspace }: { readonly nspace: string }): boolean =>
  nspace.startsWith('slurm.pmix.');
