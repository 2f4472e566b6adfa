/** Finds a field's line in JSON, or in TypeScript as far as the field is written out in place. */

const TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'|`[^`]*`|[\w$]+|\\.|\.\.\.|\S/g;
const MODULE_ROOT = /(?:\bdefine(?:Suite|Config)\s*(?:<[^()]*>)?\(|\bexport default)\s*(?=\{)/;

type LineOf = (path: PropertyKey[]) => number | undefined;

/** Where an entry of an object or a list starts, and where its value does. */
interface FieldEntry {
  start: number;
  value: number;
}

/** Gives the line of each offset that it is asked for. Asked in order, it reads the text once. */
export function lineFinder(text: string): (offset: number) => number {
  let [line, start] = [1, 0];
  return (offset) => {
    if (offset < start) [line, start] = [1, 0];
    for (let end = text.indexOf("\n", start); end !== -1 && end < offset; end = text.indexOf("\n", start)) {
      line++;
      start = end + 1;
    }
    return line;
  };
}

export function linesOfModule(text: string): LineOf {
  const root = MODULE_ROOT.exec(text);
  return root ? linesOfLiteral(text, root.index + root[0].length) : () => undefined;
}

export function linesOfLiteral(text: string, root: number): LineOf {
  const scanned = new Map<number, Map<string, FieldEntry>>();
  const lineAt = lineFinder(text);
  return (path) => {
    let entry: FieldEntry = { start: root, value: root };
    for (const key of path) {
      const entries = scanned.get(entry.value) ?? entriesAt(text, entry.value);
      scanned.set(entry.value, entries);
      const inner = entries.get(String(key));
      if (!inner) break;
      entry = inner;
    }
    return lineAt(entry.start);
  };
}

function entriesAt(text: string, open: number): Map<string, FieldEntry> {
  const entries = new Map<string, FieldEntry>();
  const isList = text[open] === "[";
  if (!isList && text[open] !== "{") return entries;
  let depth = 0;
  let entry: FieldEntry | undefined;
  let tokensInEntry = 0;
  TOKEN.lastIndex = open + 1;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const [token] = match;
    if (/^\/[/*]/.test(token)) continue;
    if ("])}".includes(token) && --depth < 0) break;
    if (depth === 0 && token === ",") {
      entry = undefined;
    } else if (!entry) {
      // After a spread, places in a list are no longer known.
      if (isList && token === "...") break;
      entry = { start: match.index, value: match.index };
      tokensInEntry = 1;
      entries.set(isList ? String(entries.size) : token.replace(/^["']|["']$/g, ""), entry);
    } else if (++tokensInEntry === 3 && !isList) {
      entry.value = match.index;
    }
    if ("[({".includes(token)) depth++;
  }
  return entries;
}

export interface Source {
  file: string;
  value: unknown;
  /** The line of a field, or of the nearest one around it that the file holds. */
  lineOf?(path: PropertyKey[]): number | undefined;
}
