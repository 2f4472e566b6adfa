/** Words from users and models, made safe to show. */
import { clip, unicodeEscape } from "./text.js";

/** Control characters and direction overrides are shown as escapes. */
export function visible(text: string): string {
  return text.replace(/\r\n/g, "\n").replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, unicodeEscape);
}

/** As `visible`, and a CI's log command, such as `::error::`, is broken up. */
export function escapeControls(text: string): string {
  return visible(text).replace(/^(\s*:)(?=:)|(#)(?=#(?:vso)?\[)/gm, "$1$2\u200b");
}

export function oneLine(text: string, limit: number): string {
  return clip(
    escapeControls(
      text
        .slice(0, limit * 4)
        .replace(/\s+/g, " ")
        .trim(),
    ),
    limit,
  );
}
