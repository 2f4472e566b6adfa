/** A finding as Markdown, for an issue or a message. */
import { explanationBlocks } from "../report/markdown-explanation.js";
import { factList, fitted, SIGNS, text } from "../report/markdown-parts.js";
import type { FindingExplanation } from "./findings/explanation.js";
import type { Finding } from "./findings/finding.js";
import { findingRows } from "./terminal.js";

export function findingMarkdown(finding: Finding, explanation: FindingExplanation | undefined): string[] {
  const { id, kind, state, summary } = finding;
  const opening = [
    `## ${state === "open" ? SIGNS.bad : SIGNS.good} Stillpass: the ${kind} finding ${id} is ${state}`,
    text(summary, 2000),
    factList(findingRows(finding).map(([label, words]) => ({ label: label || "Evidence", text: words }))),
  ];
  return fitted(opening, explanation ? [explanation] : [], explanationBlocks, "explanation");
}
