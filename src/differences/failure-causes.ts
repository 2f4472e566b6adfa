/** Why attempts failed, with the values taken out, so that the same problem in many cases is one cause. */

import type { Attempt } from "../artifact/index.js";
import { oneLine } from "../base/plain-text.js";
import { capitalised } from "../base/text.js";
import type { CheckResult } from "../checks/types.js";

export interface FailureCause {
  status: "failed" | "error";
  /** The check's name. Missing when the attempt ended before its checks. */
  check?: string;
  title: string;
  /** The title is made from a reason in free words, of which a check may give any number. */
  free: boolean;
  example: string;
}

/** How each clause of an `expect` reason begins, and the cause that it stands for. */
const EXPECTATIONS: [RegExp, string][] = [
  [/^does not equal /, "The answer is not the expected one"],
  [/^does not contain /, "The answer lacks required text"],
  [/^must not contain /, "The answer holds forbidden text"],
  [/^does not match \//, "The answer does not match its pattern"],
  [/^expected the number /, "The answer is not the expected number"],
  [/^(?:json|schema): the answer holds no JSON/, "The answer holds no JSON"],
  [/^json: /, "The answer's JSON has other values"],
  [/^schema: /, "The answer does not fit its schema"],
  [/^required tool (\S+) .*is missing \(called with /, "Required tool $1 was called, but not as expected"],
  [/^required (tool|skill) (\S+) /, "Required $1 $2 is missing"],
  [/^forbidden tool (\S+) was /, "Forbidden tool $1 was called"],
  [/^forbidden skill (\S+) was /, "Forbidden skill $1 was loaded"],
  [/^ordered tool \d+ of \d+, ([^\s,]+)/, "Tool $1 is missing from the expected order"],
  [/^invariant of (\S+) is broken/, "The invariant of $1 is broken"],
  [/^took [\d.]+ s, over maxSeconds/, "It took longer than maxSeconds"],
  [/^cost \$[\d.e-]+, over maxUsd/, "It cost more than maxUsd"],
];
/** These phrases come first in a reason, and explain whatever else is wrong with the answer. */
const REPLY_PROBLEM =
  /^the (?:model refused|provider's content filter stopped the answer|answer was cut at the token limit|answer is empty|answer holds only reasoning)/;
/** A clause ends at a semicolon outside quotes. A quote that was cut ends in an ellipsis. */
const CLAUSE = /(?:"(?:\\.|[^"\\])*?(?:"|…(?=; | is missing|\)|$))|[^;]|;(?! ))+/g;
const VALUE = /"(?:\\.|[^"\\])*"?|(?<!\w)'[^']*'|`[^`]*`|\{.*\}|\[.*\]|\S+[@/]\S+|[-$#]?[\w.-]*\d[\w-]*%?/g;
const STATUS_CODE = /(?:HTTP|status|answered|code) $/i;

export function causesOf({
  status,
  reason = "",
  checks,
}: Pick<Attempt, "status" | "reason" | "checks">): FailureCause[] {
  if (status === "passed") return [];
  const decisive = checks.filter((check) => check.status === status);
  if (decisive.length === 0) return [freeCause(status, reason)];
  return decisive.flatMap((check) => {
    const named = status === "failed" ? namedCauses(check) : [];
    if (named.length === 0) return { ...freeCause(status, check.reason ?? ""), check: check.name };
    return named.map(([title, example]) => ({
      status,
      check: check.name,
      title,
      free: false,
      example: oneLine(example, 200),
    }));
  });
}

/** The broken expectations that an `expect` reason names. */
export function clausesOf(reason: string): string[] {
  return (reason.match(CLAUSE) ?? []).map((clause) => clause.trim());
}

function namedCauses({ name, reason = "", judge }: CheckResult): [title: string, example: string][] {
  if (judge) {
    const titles = judge.missed.map((criterion) => `Criterion not met: ${oneLine(criterion, 120)}`);
    return (titles.length > 0 ? titles : ["The judge failed it"]).map((title) => [title, reason]);
  }
  if (name !== "expect") return [];
  const replyProblem = REPLY_PROBLEM.exec(reason)?.[0];

  const found = clausesOf(reason).flatMap((clause): [string, string][] => {
    const [pattern, title] = EXPECTATIONS.find(([start]) => start.test(clause)) ?? [];
    return pattern && title ? [[oneLine(pattern.exec(clause)?.[0].replace(pattern, title) ?? "", 160), clause]] : [];
  });
  const distinct = [...new Map(found.reverse())].reverse();
  return replyProblem
    ? [[capitalised(replyProblem), reason], ...distinct.filter(([title]) => !title.startsWith("The answer"))]
    : distinct;
}

function freeCause(status: FailureCause["status"], reason: string): FailureCause {
  const title = oneLine(reason.trim().split("\n", 1)[0] ?? "", 400)
    .replace(VALUE, (value, at: number, text: string) => (STATUS_CODE.test(text.slice(0, at)) ? value : "…"))
    .replace(/\b(expected|wanted) .+?(,? (?:but )?(?:got|found|received|was)) .+/i, "$1 …$2 …")
    .replace(/…(?:(?:,| and|, and)? ?…)+/g, "…");
  return {
    status,
    title: capitalised(oneLine(title, 160)) || "No reason given",
    free: true,
    example: oneLine(reason, 200),
  };
}
