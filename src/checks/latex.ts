/** Turns the LaTeX in which models write a result into the plain text that `numbers.ts` reads. */

const OPERAND = String.raw`\{ ?(-?\d+(?:\.\d+)?) ?\}`;
const STYLED = /\\(?:text(?:bf|it|rm)?|math(?:bf|it|rm)|mbox)\{([^{}]*)\}/g;
/** After a digit, a root or a fraction is part of a longer formula. */
const ROOT = new RegExp(String.raw`(?<!\d ?)\\sqrt${OPERAND}`, "g");
const FRACTION = new RegExp(String.raw`(?<!\d ?)\\[dt]?frac${OPERAND}${OPERAND}`, "g");
const POWER_OF_TEN = /(?<=\d) ?(?:\\times|\\cdot|×) ?10\^(?:\{(-?\d+)\}|(-?\d+))/g;

export function plainMaths(text: string): string {
  if (!/[\\{^]/.test(text)) return text;
  return text
    .replaceAll("{,}", ",")
    .replace(/\\(?:!|left|right|displaystyle)|\^(?:\\circ|\{\\circ\})/g, "")
    .replace(/\\[,;: ]|(?<=\d)~/g, " ")
    .replace(/\\([$%])/g, "$1")
    .replace(/\\approx/g, "≈")
    .replace(STYLED, "$1")
    .replace(POWER_OF_TEN, "e$1$2")
    .replace(ROOT, (root, inner: string) => (+inner < 0 ? root : String(Math.sqrt(+inner))))
    .replace(FRACTION, (fraction, over: string, under: string) => (+under === 0 ? fraction : String(+over / +under)));
}

/** Where the contents of each `\boxed{…}` start and end. */
export function boxesIn(text: string): { start: number; end: number }[] {
  const boxes: { start: number; end: number }[] = [];
  const open: (number | undefined)[] = [];
  for (const { 0: token, index } of text.matchAll(/\\boxed ?\{|[{}]/g)) {
    const start = token === "}" ? open.pop() : void open.push(token === "{" ? undefined : index + token.length);
    if (start !== undefined) boxes.push({ start, end: index });
  }
  return boxes;
}
