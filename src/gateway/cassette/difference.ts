import { asText, differences, type Json } from "../../base/json.js";

const BEFORE = 40;
const AFTER = 120;
const MAX_SHOWN = 3;

/** Where two requests differ, with the text around each first differing character. */
export function describeDifferences(recorded: Json, sent: Json): string[] {
  const found = differences(recorded, sent);
  const more = found.length > MAX_SHOWN ? [`and ${found.length - MAX_SHOWN} more`] : [];
  const shown = found.slice(0, MAX_SHOWN).map(([path, before, now]) => {
    const [was, is] = [asText(before), asText(now)];
    let at = 0;
    while (at < was.length && was[at] === is[at]) at++;
    const around = (value: Json | undefined, text: string): string => {
      if (value === undefined) return "nothing";
      const part = `${at > BEFORE ? "…" : ""}${text.slice(Math.max(0, at - BEFORE), at + AFTER)}${text.length > at + AFTER ? "…" : ""}`;
      return typeof value === "string" ? JSON.stringify(part) : part;
    };
    return `${path || "the whole"}: recorded ${around(before, was)}, now ${around(now, is)}`;
  });
  return [...shown, ...more];
}
