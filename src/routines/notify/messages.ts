/** A notice as each kind of destination gets it. Names in it stay text. */
import { oneLine } from "../../report/terminal/styles.js";
import type { Notice } from "./outbox.js";

const TITLES: Record<Notice["type"], string> = {
  "eval.regression": "Regression",
  "quality.drift": "Drift",
  "model.changed": "A model changed",
  "skill.unused": "Unused skill",
  "finding.resolved": "Resolved",
  "routine.paused": "Routine paused",
  "routine.failing": "Routine failing",
  "canary.failing": "Canary failing",
  test: "Test",
};
const MAX_SUMMARY_LENGTH = 2000;
const MAX_NAME_LENGTH = 100;

export function webhookBody({ type, at, ...data }: Notice): string {
  return JSON.stringify({ type, timestamp: new Date(at).toISOString(), data });
}

/** Slack reads `<!channel>` and `<url|words>` even with its markup off. */
export function slackBody(notice: Notice): string {
  const text = [titleOf(notice), ...linesOf(notice)].join("\n");
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return JSON.stringify({ text: escaped, mrkdwn: false, unfurl_links: false, unfurl_media: false });
}

export function mailOf(notice: Notice): { subject: string; text: string } {
  return { subject: titleOf(notice), text: `${linesOf(notice).join("\n\n")}\n` };
}

function titleOf({ type, agent, routine }: Notice): string {
  const about = agent ?? routine;
  return `[Stillpass] ${TITLES[type]}${about === undefined ? "" : `: ${oneLine(about, MAX_NAME_LENGTH)}`}`;
}

function linesOf({ summary, finding }: Notice): string[] {
  return [oneLine(summary, MAX_SUMMARY_LENGTH), ...(finding ? [`To read it: stillpass findings ${finding}`] : [])];
}
