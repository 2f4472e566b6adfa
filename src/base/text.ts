import { inspect } from "node:util";

/** Cuts text to `limit` characters, with an ellipsis, and never inside a surrogate pair. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** One UTF-16 unit, as JSON and JavaScript spell it out. */
export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** "12,345". `toLocaleString` would load 13 ms of locale data on every command. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** `plural(2, "case")` is "2 cases". */
export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : many}`;
}

/** The message of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  if (thrown instanceof Error) return thrown.message;
  return typeof thrown === "string" ? thrown : inspect(thrown, { breakLength: Infinity });
}

/** "250ms", "1.5s", "4m 10s" or "2h 5m". */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  const [large, small, units] =
    seconds < 3600 ? [seconds / 60, seconds % 60, "ms"] : [seconds / 3600, Math.floor(seconds / 60) % 60, "hm"];
  return `${Math.floor(large)}${units[0]}${small > 0 ? ` ${small}${units[1]}` : ""}`;
}

export function formatSeconds(seconds: number | null): string {
  return seconds === null ? "unknown" : formatDuration(seconds * 1000);
}

/** The first few items, and how many more there are. */
export function listSome<T>(items: readonly T[], limit: number, describe: (item: T) => string = String): string {
  const shown = items.slice(0, limit).map(describe).join(", ");
  return items.length > limit ? `${shown} and ${formatCount(items.length - limit)} more` : shown;
}

export function percent(share: number): string {
  const rounded = Number((share * 100).toFixed(1));
  // Nearly all is not all, and nearly none is not none.
  return share < 1 && rounded === 100 ? ">99.9%" : share > 0 && rounded === 0 ? "<0.1%" : `${rounded}%`;
}

/** With a capital, unless it begins with what may be a name in code. */
export function capitalised(text: string): string {
  return text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
}
