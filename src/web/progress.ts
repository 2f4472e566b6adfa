/** What a run's journal holds so far. Each look reads only the lines that are new. */

import { join } from "node:path";
import { parseJsonOrThrow } from "../base/json.js";
import type { Attempt } from "../run/artifact.js";
import { playJournal } from "../run/journal.js";
import { type Range, RangeReader } from "../run/json-split.js";
import { JOURNAL_FILE } from "../run/store.js";

export interface Ended extends Pick<Attempt, "repeat" | "status"> {
  name: string;
  range: Range;
}

export class Progress {
  readonly path: string;
  /** In the order in which they first ended. One that `--resume` ran again counts once. */
  readonly attempts: Ended[] = [];
  readonly spend = { calls: 0, unknown: 0, usd: 0 };
  readonly #places = new Map<string, number>();
  #position = Promise.resolve(0);

  constructor(folder: string) {
    this.path = join(folder, JOURNAL_FILE);
  }

  async catchUp(): Promise<this> {
    this.#position = this.#position.then((from) =>
      playJournal(
        this.path,
        {
          onCharge: ({ usd }) => {
            this.spend.calls++;
            if (usd === null) this.spend.unknown++;
            else this.spend.usd += usd;
          },
          onAttempt: ({ name }, { repeat, status }, range) => {
            const key = `${repeat} ${name}`;
            const place = this.#places.get(key) ?? this.attempts.length;
            this.#places.set(key, place);
            this.attempts[place] = { name, repeat, status, range };
          },
        },
        from,
      ),
    );
    await this.#position;
    return this;
  }

  read({ range }: Ended): Attempt {
    const reader = new RangeReader(this.path);
    try {
      return parseJsonOrThrow(reader.read(range).toString());
    } finally {
      reader.close();
    }
  }
}
