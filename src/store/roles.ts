/** Who acts, and what they may do. */
import { usageError } from "../base/errors.js";

export const ROLES = {
  outcomes: "see verdicts, rates, costs and findings",
  content: "also read inputs, answers and traces, label attempts, keep jobs and resolve findings",
  traces: "send jobs and traces",
  candidates: "with content: start comparisons, whose code runs on this project's machines",
  admin: "do all of that, accept baselines, keep a data subject's job and erase",
} as const;
export type Role = keyof typeof ROLES;

const IMPLIED: Record<Role, Role[]> = {
  outcomes: [],
  content: ["outcomes"],
  traces: [],
  candidates: ["outcomes"],
  admin: ["outcomes", "content", "traces", "candidates"],
};

export interface Identity {
  /** Whom the audit log names. */
  actor: string;
  roles: readonly Role[];
}

export const FORBIDDEN = "token.forbidden";

export function may({ roles }: Identity, needed: Role): boolean {
  return roles.some((role) => role === needed || IMPLIED[role].includes(needed));
}

/** `action` starts a sentence, such as "Erasing". */
export function demand(who: Identity, needed: Role, action: string): void {
  if (may(who, needed)) return;
  throw usageError(FORBIDDEN, `${action} needs the role ${needed}, which ${who.actor} does not have.`, {
    hint: "Use a token that has it: sign in with it, or set STILLPASS_TOKEN.",
  });
}
