import { statusTable } from '../base/generated/statuses.js';
import type { Proc } from '../base/proc.js';
import { directive } from '../codec/directives.js';
import { launcherHas } from '../quirks/index.js';
import type { Events } from './events.js';

export interface SetDefinition {
  readonly name: string;
  readonly members: readonly Proc[];
}

/** The process sets that a launcher has announced and may not list. A server sends its kept events only once. */
export class AnnouncedSets {
  /** Oldest first, each with the namespace of its server. Readers take out those whose jobs have ended. */
  readonly heard = new Map<SetDefinition, string>();

  constructor(private readonly events: Events) {
    events.observe(({ status, source, info }) => {
      if (status !== statusTable.PMIX_PROCESS_SET_DEFINE || !source) return;
      if (!launcherHas('listsOnlyLaunchedSets')) return;
      const [name, members] = [directive(info, 'PMIX_PSET_NAME'), directive(info, 'PMIX_PSET_MEMBERS')];
      if (name && members) this.heard.set({ name, members: [members].flat() }, source[0]);
    });
  }

  async listen(): Promise<void> {
    if (launcherHas('listsOnlyLaunchedSets')) await this.events.listen([statusTable.PMIX_PROCESS_SET_DEFINE]);
  }
}
