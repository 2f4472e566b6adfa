import type { Comparison } from "./comparison.js";
import type { Race } from "./race/race.js";

/** Every place where a comparison names a case. Such a name is content, which erasure and exports must reach. */
export function withCasesRenamed<One extends Comparison | Race>(one: One, rename: (name: string) => string): One {
  const renamed = <Named extends { name: string }>(named: Named): Named => ({ ...named, name: rename(named.name) });
  const cases = (one.cases as { name: string }[]).map(renamed);
  return { ...one, cases, ...("flipped" in one && { flipped: one.flipped.map(renamed) }) };
}
