import type { ErrorCode } from "./codes.js";

/** The process exit code for each kind of outcome. */
export const EXIT = {
  ok: 0,
  bug: 1,
  usage: 2,
  invalid: 3,
  conflict: 4,
  worse: 5,
  noAnswer: 6,
  interrupted: 130,
} as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** One thing that is wrong: where it is, why, and the way out. */
export interface Fault {
  /** Stable and dotted, such as `suite.duplicate-case`. */
  code: ErrorCode;
  message: string;
  file?: string;
  line?: number;
  /** What to do about it. */
  hint?: string;
}

const BRAND = Symbol.for("stillpass.error");

/** An error that is the user's to fix. It carries every fault that was found, and the first one names it. */
export class StillpassError extends Error {
  override readonly name = "StillpassError";
  readonly [BRAND] = true;
  readonly code: ErrorCode;
  readonly faults: Fault[];
  readonly exit: ExitCode;

  constructor(exit: ExitCode, faults: Fault | Fault[]) {
    const list = [faults].flat();
    super(list.map(describeFault).join("\n"));
    this.code = list[0]?.code ?? "internal";
    this.faults = list;
    this.exit = exit;
  }

  /** The library's halves are bundled apart, so there is more than one copy of this class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return StillpassError.is(value);
  }

  static is(value: unknown): value is StillpassError {
    return BRAND in Object(value);
  }
}

export function describeFault({ file, line, message, hint }: Fault): string {
  const place = file === undefined ? "" : `${file}${line === undefined ? "" : `:${line}`}: `;
  if (!hint) return place + message;
  // A message may end in a provider's own words.
  return `${place}${message}${/[\p{L}\p{N}]$/u.test(message) && /^\p{Lu}/u.test(hint) ? "." : ""} ${hint}`;
}

/** Wrong usage, or a file that cannot be read. */
export function usageError(code: ErrorCode, message: string, more?: Omit<Fault, "code" | "message">): StillpassError {
  return new StillpassError(EXIT.usage, { code, message, ...more });
}

/** A suite, case file or config that is not valid. */
export function projectError(faults: Fault | Fault[]): StillpassError {
  return new StillpassError(EXIT.invalid, faults);
}

export const INTERRUPTED: Fault = { code: "run.interrupted", message: "The run was interrupted." };
