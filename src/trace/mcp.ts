/** An MCP tool reports failure in its result, and agents pass that on as it is. */
import { isObject, type Json, parseJson } from "../base/json.js";

/** What Python's `str()` makes of a result or of its dict. */
const PRINTED_FAILURE = /(?:\bis_?error=|'is_?error': )True\b[^'"]{0,80}$/i;
const PRINTED_CONTENT = /\bcontent=\[|'content': \[/;

/** `result` is the tool's value, or the text that the model was given. */
export function isMcpFailure(result: Json | undefined): boolean {
  if (typeof result === "string") {
    if (!/is_?error/i.test(result)) return false;
    const parsed = parseJson(result);
    return parsed === undefined ? PRINTED_CONTENT.test(result) && PRINTED_FAILURE.test(result) : isMcpFailure(parsed);
  }
  if (!isObject(result)) return false;
  const outcome = "jsonrpc" in result ? result.result : result;
  if (!isObject(outcome) || (outcome.isError ?? outcome.is_error) !== true) return false;
  // A row of data may have such a field too.
  return Object.keys(outcome).some((key) => /^(content|structured_?content)$/i.test(key));
}
