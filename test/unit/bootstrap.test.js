// The portable bootstrap's state machines, on a network that reorders, repeats and loses their messages.
import assert from 'node:assert/strict';
import { Proc } from '../../build/lib/base/proc.js';
import { statusName } from '../../build/lib/base/statuses.js';
import { bootstrap } from '../../build/lib/client/bootstrap/messages.js';
import { Participant } from '../../build/lib/client/bootstrap/participant.js';
import { generator } from '../support/random-values.js';

const seeds = Array.from({ length: 300 }, (_, index) => index + 1);

/** One to three leaders of different jobs, which add up to four members, some of them twice. */
class World {
  #inFlight = [];

  /** `mayLose` says which messages can be lost on a process that listens. */
  constructor(seed, mayLose = ({ kind }) => kind !== 'go' && kind !== 'failure') {
    this.random = generator(seed);
    this.mayLose = mayLose;
    const count = 1 + this.below(3);
    this.leaders = Array.from({ length: count }, (_, job) => ({
      proc: new Proc(`job${job}`, 0),
      lead: { leaders: count, added: [], order: [] },
    }));
    this.added = Array.from({ length: 1 + this.below(4) }, (_, at) => {
      const proc = new Proc(`job${this.below(count)}`, at + 1);
      for (const { lead } of [this.pick(this.leaders), this.pick(this.leaders)]) lead.added.push(proc);
      return { proc, lead: null };
    });
    this.all = [...this.leaders, ...this.added];
    this.members = [...new Set(this.leaders.flatMap(({ proc, lead }) => [proc, ...lead.added].map(String)))];
  }

  below(limit) {
    return Math.floor(this.random() * limit);
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  call(process) {
    const settle = (outcome) => {
      assert.equal(process.outcome, undefined, 'a call ends once');
      process.outcome = outcome;
    };
    process.outcome = undefined;
    process.participant = new Participant(
      process.proc,
      'id',
      process.lead,
      (process.failures ??= new Map()),
      {
        send: (message, to) => {
          const event = { status: bootstrap.code, info: bootstrap.write([message]) };
          for (const receiver of this.all)
            if (!to || to.equals(receiver.proc)) this.#inFlight.push([receiver, event]);
        },
        succeed: (members) => settle(members.map(String)),
        fail: (status) => settle(statusName(status)),
      },
    );
  }

  /** Lets `callers` call at any time, and goes on until all calls have ended or `steps` have been taken. */
  run(callers, steps = 5000) {
    const absent = new Set(callers);
    const isOver = () => absent.size === 0 && this.all.every((one) => !one.participant || one.outcome);
    for (let step = 0; step < steps && !isOver(); step++) {
      const [chosen, dice] = [this.pick(this.all), this.random()];
      if (this.#inFlight.length > 0 && dice > 0.05) this.#deliverOne();
      else if (absent.delete(chosen)) this.call(chosen);
      else chosen.participant?.repeat();
    }
  }

  drain() {
    while (this.#inFlight.length > 0) this.#deliverOne();
  }

  get outcomes() {
    return this.all.map(({ outcome }) => outcome);
  }

  #deliverOne() {
    const [at, dice] = [this.below(this.#inFlight.length), this.random()];
    const [receiver, event] = this.#inFlight[at];
    if (dice < 0.9) this.#inFlight.splice(at, 1);
    const [message] = bootstrap.read(event) ?? [];
    assert.ok(message, 'what is sent can be read');
    if (dice > 0.3 || !this.mayLose(message)) receiver.participant?.receive(message);
  }
}

const eachWorld = (check, mayLose) => () => {
  for (const seed of seeds) check(new World(seed, mayLose), `seed ${seed}`);
};

const assertFormed = (world, seed) =>
  assert.deepEqual(
    world.outcomes,
    world.all.map(() => world.members),
    seed,
  );

describe('the portable bootstrap', () => {
  it(
    'gives everybody the same members, whatever the order of calls and messages',
    eachWorld((world, seed) => {
      world.run(world.all);
      assertFormed(world, seed);
    }),
  );

  it(
    'gives nobody other members, whichever messages are lost',
    eachWorld(
      (world, seed) => {
        world.run(world.all, 1000);
        for (const outcome of world.outcomes) assert.deepEqual(outcome ?? world.members, world.members, seed);
      },
      () => true,
    ),
  );

  it(
    'lets nobody go on until the last has called',
    eachWorld((world, seed) => {
      const late = world.pick(world.all);
      world.run(
        world.all.filter((one) => one !== late),
        600,
      );
      assert.deepEqual(world.outcomes.filter(Boolean), [], seed);
      world.run([late]);
      assertFormed(world, seed);
    }),
  );

  it(
    'takes a participant back that withdrew and called again',
    eachWorld(
      (world, seed) => {
        const late = world.pick(world.all);
        const early = world.all.filter((one) => one !== late);
        world.run(early, 600);
        const fickle = world.pick(early);
        fickle.participant?.withdraw();
        world.drain();
        fickle.participant = undefined;
        world.run(world.all.filter(({ participant }) => !participant));
        assertFormed(world, seed);
      },
      ({ kind }) => kind !== 'go' && kind !== 'withdraw',
    ),
  );

  it(
    'fails a leader, and forms nothing, when the leaders disagree on their number',
    eachWorld((world, seed) => {
      if (world.leaders.length === 1) return;
      world.pick(world.leaders).lead.leaders++;
      world.run(world.all, 1000);
      assert.deepEqual([...new Set(world.outcomes.filter(Boolean))], ['PMIX_ERR_BAD_PARAM'], seed);
    }),
  );

  it(
    'turns a caller away whom nobody added',
    eachWorld((world, seed) => {
      world.all.push({ proc: new Proc('stranger', 0), lead: null });
      world.run(world.all);
      assert.equal(world.all.pop().outcome, 'PMIX_ERR_NOT_FOUND', seed);
      assertFormed(world, seed);
    }),
  );
});
