/** A suite's cassettes: one file an attempt, and one for the suite itself. */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describeFault, StillpassError, usageError } from "../../base/errors.js";
import { writeWhole } from "../../base/files.js";
import { hashOf } from "../../base/hash.js";
import { isObject, parseJson } from "../../base/json.js";
import type { Masker } from "../../base/mask.js";
import type { Pattern } from "../../suite/manifest.js";
import type { AttemptLabel } from "../session.js";
import { CASSETTE_KIND, CASSETTE_VERSION, type Cassette } from "./format.js";
import { Playback } from "./playback.js";
import { Recording, scrubber } from "./recording.js";
import { blanker, daysOf, type Locals } from "./volatile.js";

export interface ShelfOptions {
  mode: "record" | "replay";
  folder: string;
  masker: Masker;
  ignore: Pattern[];
  project: string;
  scratch: string;
}

/** No case's file starts with an underscore. */
const SUITE_FILE = "_suite.json";

export class Shelf {
  readonly mode: ShelfOptions["mode"];
  /** In a replay: the suite's own cassette. */
  readonly recorded: Cassette | undefined;
  /** For calls outside any attempt, such as those of imports. */
  readonly outside: Recording | Playback;
  readonly #options: ShelfOptions;
  readonly #today = daysOf(new Date());
  readonly #blankers = new Map<string, (text: string) => string>();
  #facts: Pick<Cassette, "repeats" | "variables"> = {};

  constructor(options: ShelfOptions) {
    this.#options = options;
    this.mode = options.mode;
    const file = join(options.folder, SUITE_FILE);
    if (options.mode === "replay" && !existsSync(file)) {
      throw usageError("cassette.not-found", "There is no recording to replay.", {
        file: options.folder,
        hint: "Make one with --record.",
      });
    }
    this.recorded = options.mode === "replay" ? readCassette(file) : undefined;
    this.outside = this.recorded
      ? this.#playback(this.recorded, this.#locals(), true)
      : this.#recording(file, this.#locals(), () => this.#facts);
  }

  /** An attempt's recording or playback, or why there is none to play. */
  tapeFor(label: AttemptLabel, attemptId: string): Recording | Playback | { miss: string } {
    const file = this.#fileOf(label);
    const locals = { ...this.#locals(), attempt: attemptId };
    if (this.mode === "record")
      return this.#recording(file, locals, () => ({ case: label.case, repeat: label.repeat }));
    if (!existsSync(file))
      return {
        miss: `${label.variant ? "this variant of " : ""}attempt ${label.repeat} of this case was not recorded.`,
      };
    try {
      return this.#playback(readCassette(file), locals, false);
    } catch (thrown) {
      if (!StillpassError.is(thrown)) throw thrown;
      return { miss: thrown.faults.map(describeFault).join(" ") };
    }
  }

  /** Writes the suite's own cassette, and removes these cases' attempts past `repeats`, which an older agent made. */
  finishRecording(cases: string[], facts: { repeats: number; variables: string[] }): void {
    if (!(this.outside instanceof Recording)) return;
    this.#facts = facts;
    this.outside.save();
    for (const name of cases) {
      const fileOf = (repeat: number): string => this.#fileOf({ case: name, repeat });
      for (let repeat = facts.repeats + 1; existsSync(fileOf(repeat)); repeat++) rmSync(fileOf(repeat));
    }
  }

  #recording(file: string, locals: Locals, facts: () => Partial<Cassette>): Recording {
    return new Recording(scrubber(this.#options.masker, locals), (contents) => {
      const cassette: Cassette = {
        kind: CASSETTE_KIND,
        version: CASSETTE_VERSION,
        ...facts(),
        days: this.#today,
        ...contents,
      };
      writeWhole(file, [`${JSON.stringify(cassette, null, 1)}\n`]);
    });
  }

  #playback(cassette: Cassette, locals: Locals, reusable: boolean): Playback {
    const { masker, ignore } = this.#options;
    const days = [...new Set([...cassette.days, ...this.#today])];
    const blank = this.#blankers.get(days.join()) ?? blanker(days, ignore);
    this.#blankers.set(days.join(), blank);
    return new Playback(cassette, {
      scrub: scrubber(masker, locals),
      blank,
      locals,
      reusable,
      volatile: { days, ignore },
    });
  }

  /** The Claude Agent SDK names a folder of its own after the project's path. */
  #locals(): Locals {
    const { project, scratch } = this.#options;
    return { project, scratch, home: homedir(), "project-name": project.replace(/[^a-zA-Z0-9]/g, "-") };
  }

  /** A hash keeps names apart that the file's name, or a file system without letter case, would not. */
  #fileOf({ case: name, repeat, variant }: AttemptLabel): string {
    const slug = name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 50)
      .replace(/^-|-$/g, "");
    return join(
      this.#options.folder,
      `${slug || "case"}-${hashOf(name).slice(0, 8)}.${repeat}${variant ? `.variant-${variant}` : ""}.json`,
    );
  }
}

function readCassette(file: string): Cassette {
  const cassette = parseJson(new TextDecoder().decode(readFileSync(file)));
  const hint = "Record it again.";
  const isCall = (call: unknown): boolean => isObject(call) && isObject(call.request) && isObject(call.response);
  if (isObject(cassette) && cassette.kind === CASSETTE_KIND && cassette.version !== CASSETTE_VERSION) {
    const message = `The cassette is of version ${cassette.version}, and this Stillpass reads version ${CASSETTE_VERSION}.`;
    throw usageError("cassette.unknown-version", message, { file, hint: "Upgrade Stillpass." });
  }
  const { kind, calls, steps, days } = isObject(cassette) ? cassette : ({} as Record<string, unknown>);
  if (
    kind === CASSETTE_KIND &&
    Array.isArray(calls) &&
    calls.every(isCall) &&
    Array.isArray(steps) &&
    Array.isArray(days)
  )
    return cassette as unknown as Cassette;
  throw usageError("cassette.invalid", "The cassette cannot be read; it may hold a merge conflict.", { file, hint });
}
