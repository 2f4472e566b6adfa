export type WorkerLabels = Record<string, string>;

export const LOCAL = "local";
export const ANY = "any";

const LABEL = /^\s*([\w./-]{1,63})\s*=\s*([\w./-]{1,63})\s*$/;

/** Reads `pool=dev,region=eu`. `undefined` for anything else, and for a name that is given twice. */
export function parseLabels(text: string): WorkerLabels | undefined {
  const pairs = text.split(",").map((part) => LABEL.exec(part)?.slice(1) ?? []);
  const labels = Object.fromEntries(pairs.filter(({ length }) => length === 2));
  return Object.keys(labels).length === pairs.length ? labels : undefined;
}

export const NEEDS_NODES = `must be labels such as pool=dev,region=eu, or ${ANY}, or ${LOCAL}`;

export function isNodes(text: string): boolean {
  return text === LOCAL || text === ANY || parseLabels(text) !== undefined;
}
