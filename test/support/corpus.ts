import { join } from "node:path";

/** Public data that is kept outside the repository. Tests that need it are skipped without it. */
export const hasCorpus = Boolean(process.env.STILLPASS_CORPUS);

export const corpusPath = (...parts: string[]) => join(process.env.STILLPASS_CORPUS ?? "", ...parts);
