/** Findings for the pages of runs, which must also work without a history. */
import type { Finding } from "../../routines/findings/finding.js";
import { type FindingFilter, listFindings } from "../../routines/findings/store.js";
import type { SiteInfo } from "../site.js";

/** `undefined` when the history cannot be read. A folder of artifacts has none. */
export async function findingsIfAny(site: SiteInfo, filter?: FindingFilter): Promise<Finding[] | undefined> {
  try {
    const isThere = site.catalog.isStore && (await site.hasHistory());
    return isThere ? await listFindings((await site.project()).db, filter) : [];
  } catch {
    return undefined;
  }
}

/** The findings that cite the run or, for one of its cases, those among them and the open ones that name the case. */
export function findingsAbout(all: Finding[], run: { id: string; suite: string }, caseName?: string): Finding[] {
  return all.filter(({ suite, state, evidence, cases }) => {
    const isCited = evidence.some(({ type, id }) => type === "run" && id === run.id);
    if (caseName === undefined) return isCited;
    const isNamed = suite === run.suite && (cases?.failing.includes(caseName) || cases?.passing.includes(caseName));
    return isNamed && (isCited || state === "open");
  });
}
