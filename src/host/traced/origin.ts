/** Where in a run a program's request comes from. The program only repeats the text that it was given. */

export const ORIGIN_HEADER = "x-stillpass-origin";

export interface Origin {
  /** Missing for a program that serves many attempts, and cannot say which. */
  attempt?: string;
  /** The traced call that the code is in. */
  span?: string;
  /** The program runs for setup, a check or teardown. */
  aside?: boolean;
}

export function writeOrigin({ attempt = "", span = "", aside }: Origin): string {
  return [attempt, span, aside ? "aside" : ""].join(",");
}

export function readOrigin(text = ""): Origin {
  const [attempt, span, aside] = text.split(",");
  return { attempt: attempt || undefined, span: span || undefined, aside: Boolean(aside) };
}
