import type { Writer } from "../dialect.js";
import { sse } from "../write.js";

/** AWS's clients go by these names, also to decide on a retry. */
const EXCEPTIONS: Record<number, string> = {
  401: "UnrecognizedClientException",
  402: "ServiceQuotaExceededException",
  403: "AccessDeniedException",
  404: "ResourceNotFoundException",
  408: "RequestTimeoutException",
  429: "ThrottlingException",
  503: "ServiceUnavailableException",
};

const nameOf = (status: number): string =>
  EXCEPTIONS[status] ?? (status >= 500 ? "InternalServerException" : "ValidationException");

/** Inside a stream, an exception's name starts in lower case. */
const inStream = (name: string): string => name.charAt(0).toLowerCase() + name.slice(1);

/** A spent quota has a name of its own, whatever its status. */
const exceptionFor = (status: number, code: string | undefined): string =>
  code?.endsWith("Exception") ? code : nameOf(code === "insufficient_quota" ? 402 : status);

export const bedrockErrors: Pick<Writer, "error" | "errorEvent"> = {
  error: (status, message, code) => ({ __type: exceptionFor(status, code), message }),
  errorEvent: (status, message, code) =>
    sse({ type: "error", error: { __type: inStream(exceptionFor(status, code)), message } }, "error"),
};
