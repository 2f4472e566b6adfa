/** What a race means for the exit code. Whichever arm it chooses, and however many are worse, that is an answer. */
import type { Problem } from "../../artifact/index.js";
import { EXIT, type Fault } from "../../base/errors.js";
import { plural } from "../../base/text.js";
import { stopProblems } from "../verdict/outcome.js";
import { lostCases, type Race, type RaceSummary } from "./race.js";

export function raceProblems(race: RaceSummary): Problem[] {
  const { suite, choice, stoppedBy } = race;
  if (stoppedBy || choice.arm !== null || choice.why !== "too-many-unscored") return stopProblems(race);
  const message = `${suite}: over 10% of an arm's attempts could not be scored, so there is no answer.`;
  return [{ code: "compare.unscored", message, suite, exit: EXIT.noAnswer }];
}

export function raceWarnings(race: Race): Fault[] {
  const { length: lost } = lostCases(race);
  if (lost > 0) {
    const message = `${race.suite}: the chosen arm never passed ${plural(lost, "case")} that the base always passed.`;
    return [{ code: "compare.lost-cases", message, hint: "To rule out an arm that fails a case, mark it mustPass." }];
  }
  if (race.choice.arm !== null || raceProblems(race).length > 0) return [];
  return [{ code: "compare.undecided", message: `${race.suite}: the race shows no choice.` }];
}
