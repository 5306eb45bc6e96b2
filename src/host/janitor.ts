// A host that is killed outright cannot clean up, so a small process waits to do that for it.
import { delays } from '../base/delays.js';
import { Child } from '../binding/child.js';

// Each line of input lists the ranks' process groups.
const script = `
exec >/dev/null 2>&1
while read -r line; do groups=$line; done
tenths=${delays.orphanedRanks / 100}
while [ $((tenths -= 1)) -ge 0 ]; do
  left=
  for group in $groups; do kill -s 0 -- "-$group" && left="$left $group"; done
  groups=$left
  [ -n "$groups" ] || break
  sleep 0.1
done
for group in $groups; do kill -s KILL -- "-$group"; done
exec rm -rf -- "$1"`;

export class Janitor {
  readonly #groups = new Set<number>();
  readonly #child: Child;
  #update: NodeJS.Timeout | undefined;

  constructor(directory: string) {
    this.#child = new Child({
      command: '/bin/sh',
      args: ['-c', script, 'pmix-janitor', directory],
      detached: true,
      cwd: '/',
      env: { PATH: `/usr/bin:/bin:${process.env['PATH'] ?? ''}` },
      input: 'pipe',
    });
  }

  watch(group: number): void {
    this.#groups.add(group);
    // At once while that is cheap: a rank's first act may be what gets the host killed.
    if (this.#groups.size <= 64) this.#tell();
    else this.#tellSoon();
  }

  forget(group: number): void {
    this.#groups.delete(group);
    this.#tellSoon();
  }

  async dismiss(): Promise<void> {
    this.#tell();
    this.#child.endInput();
    await this.#child.exited;
  }

  #tellSoon(): void {
    this.#update ??= setTimeout(() => this.#tell(), delays.janitorUpdate).unref();
  }

  #tell(): void {
    clearTimeout(this.#update);
    this.#update = undefined;
    this.#child.stdin!.write(`${[...this.#groups].join(' ')}\n`);
  }
}
