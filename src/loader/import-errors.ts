/** What a host gets while it imports the user's code, and what is said when that fails. */
import { type Fault, projectError } from "../base/errors.js";
import { Masker } from "../base/mask.js";
import { ABOUT_A_KEY } from "../base/secrets.js";
import type { Variables } from "../base/variables.js";
import type { CassetteStore, Charge } from "../gateway/index.js";
import { Budget, Gateway, Session } from "../gateway/index.js";
import type { SessionResolver, Shadowing } from "../host/index.js";
import { type Host, LoadFailure } from "../host/index.js";
import type { ConfigSpec } from "../suite/manifest.js";

/** For a host that runs no attempt. Without `calls`, any model calls that its imports make are refused. */
export function idleResolver(
  shadow?: Shadowing,
  calls?: {
    env: Variables;
    masker: Masker;
    config: ConfigSpec;
    charges: Charge[];
    cassettes: CassetteStore | undefined;
    budget: Budget;
  },
): SessionResolver {
  const session = (): Session => Session.outside(calls ? "harness" : "closed");
  const masker = calls?.masker ?? new Masker();
  const gateway = new Gateway({
    upstreams: [],
    cassettes: calls?.cassettes,
    env: calls?.env ?? {},
    masker,
    budget: calls?.budget ?? new Budget(undefined),
    listener: { onCharge: (charge) => calls?.charges.push(charge), onRateLimit: () => {} },
    prices: calls?.config.prices ?? {},
    models: {},
    maxModelCalls: Infinity,
    shadow:
      calls && shadow ? { access: undefined, alteration: undefined, shadowing: true, importing: true } : undefined,
  });
  return {
    gateway,
    sessionOf: session,
    sessionAtEndpoint: session,
    tracedSetting: () => ({ importing: true, shadow, masker }),
    onAttemptError: () => {},
    onLateCall: () => {},
  };
}

/** Names the traced functions that a stub answered for during an import, if any. */
export function stubbedImportWarning({ router }: Host, file: string): Fault | undefined {
  const names = [...router.importSteps].filter(([, { stubbed }]) => stubbed).map(([name]) => name);
  if (names.length === 0) return undefined;
  return {
    code: "run.warning",
    file,
    message: `Stubs answered for ${names.join(", ")} during the import, since a shadow run makes no write there either.`,
    hint: 'Give a traced function that only reads the kind "retrieval", and it runs.',
  };
}

/** Names the file that was being imported, and the line that threw. */
export function asLoadFault(thrown: unknown, subject: "suite" | "config", file: string, masker: Masker): unknown {
  if (!(thrown instanceof LoadFailure)) return thrown;
  const elsewhere = thrown.file !== undefined && thrown.file !== file;
  const message = `It could not be loaded: ${masker.text(thrown.message)}${elsewhere ? ` (at ${thrown.file}:${thrown.line})` : ""}`;
  const hint = ABOUT_A_KEY.test(thrown.message) ? "Set the key in the shell, or in the package's .env." : undefined;
  return projectError({
    code: `${subject}.load-failed`,
    file,
    line: elsewhere ? undefined : thrown.line,
    message,
    hint,
  });
}
