/** A judge's criteria: statements that are met or not, and scales. */
import type { Criterion, Scale } from "./types.js";

export const isScale = (criterion: Criterion | undefined): criterion is Scale => typeof criterion === "object";

/** Levels count from 1 and are evenly spaced, so that the worst scores 0 and the best 1. */
export const scoreOfLevel = ({ scale }: Scale, level: number): number => (level - 1) / (scale.length - 1);

/** A mark of two places or more may be a rounded fraction, so two thirds reach 0.67. Nothing less reaches 0.8, or 1. */
export function reachesMark(share: number, mark: number): boolean {
  const places = String(mark).split(".")[1]?.length ?? 0;
  return share >= mark - (places >= 2 ? 0.5 * 10 ** -places : 1e-9);
}

/** As the judge and a labeler read it. The pass mark is left out, so that it cannot sway a grade. */
export function criterionText(criterion: Criterion): string {
  if (!isScale(criterion)) return criterion;
  return [criterion.description, ...criterion.scale.map((text, index) => `  ${index + 1}: ${text}`)].join("\n");
}

/** A judge without one gives scores alone, and passes every answer. */
export function hasPassMark({ criteria }: { criteria: Record<string, Criterion> }): boolean {
  return Object.values(criteria).some((criterion) => !isScale(criterion) || criterion.passAt !== undefined);
}
