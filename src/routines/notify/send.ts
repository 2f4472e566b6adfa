/** One try at one destination. */

import { createHmac } from "node:crypto";
import { projectError } from "../../base/errors.js";
import { Masker } from "../../base/mask.js";
import { expand, VARIABLE, type Variables } from "../../base/variables.js";
import { connectionFailure, endToEndHeaders, openTransport } from "../../gateway/index.js";
import { ownVariables } from "../../loader/index.js";
import { oneLine } from "../../report/terminal/styles.js";
import type { DestinationSpec } from "../../suite/options/notifications.js";
import { retryAfterMs } from "../../wire/index.js";
import { slackBody, webhookBody } from "./messages.js";
import type { DeliveryFailure } from "./outbox.js";
import { type Notice, SEND_LIMIT_MS } from "./outbox.js";

const MIN_SECRET_BYTES = 24;
const MAX_ERROR_LENGTH = 300;
const GONE = 410;

/** Never throws, and its error holds no secret, since it is stored. */
export async function send(
  spec: DestinationSpec,
  id: string,
  notice: Notice,
  root: string,
): Promise<DeliveryFailure | undefined> {
  const masker = new Masker();
  const signal = AbortSignal.timeout(SEND_LIMIT_MS);
  let failure: DeliveryFailure | undefined;
  try {
    const env = ownVariables(root);
    for (const [, name = ""] of JSON.stringify(spec).matchAll(VARIABLE)) masker.add(env[name] ?? "");
    failure = await sendBy(withValues(spec, env), id, notice, env, signal);
  } catch (thrown) {
    failure = { error: signal.aborted ? `no answer in ${SEND_LIMIT_MS / 1000} s` : connectionFailure(thrown) };
  }
  return failure && { ...failure, error: oneLine(masker.text(failure.error), MAX_ERROR_LENGTH) };
}

/** Fills in its variables, and throws what is wrong with their values. */
export function withValues(spec: DestinationSpec, env: Variables): DestinationSpec {
  const fill = (text: string): string => expand(text, env).trim();
  const url = (text: string, scheme: "http" | "smtp"): string => {
    const protocol = URL.canParse(fill(text)) && new URL(fill(text)).protocol;
    if (protocol === `${scheme}:` || protocol === `${scheme}s:`) return fill(text);
    throw projectError({ code: "config.invalid", message: `Its address is no ${scheme}:// or ${scheme}s:// URL.` });
  };
  if ("slack" in spec) return { slack: url(spec.slack, "http") };
  if ("email" in spec) return { email: spec.email.map(fill), from: fill(spec.from), smtp: url(spec.smtp, "smtp") };
  const secret = fill(spec.secret);
  if (/^whsec_[\w+/=-]+$/.test(secret) && keyOf(secret).length >= MIN_SECRET_BYTES)
    return { webhook: url(spec.webhook, "http"), secret };
  throw projectError({
    code: "config.invalid",
    message: `Its secret is not whsec_ and at least ${MIN_SECRET_BYTES} bytes in base64.`,
    hint: 'To make one: echo "whsec_$(openssl rand -base64 32)"',
  });
}

const keyOf = (secret: string): Buffer => Buffer.from(secret.replace("whsec_", ""), "base64");

async function sendBy(
  spec: DestinationSpec,
  id: string,
  notice: Notice,
  env: Variables,
  signal: AbortSignal,
): Promise<DeliveryFailure | undefined> {
  if ("email" in spec) return (await import("./mail.js")).sendMail(spec, id, notice, signal);
  if ("slack" in spec) return post(spec.slack, {}, slackBody(notice), env, signal);
  const body = webhookBody(notice);
  // The real time, whatever the project's clock says: the receiver compares it with its own.
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", keyOf(spec.secret)).update(`${id}.${timestamp}.${body}`).digest("base64");
  const headers = { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
  return post(spec.webhook, headers, body, env, signal);
}

/** A redirect is a failure, as the Standard Webhooks specification has it. */
async function post(
  url: string,
  own: Record<string, string>,
  body: string,
  env: Variables,
  signal: AbortSignal,
): Promise<DeliveryFailure | undefined> {
  const transport = await openTransport(new URL(url), env);
  try {
    const headers = { ...own, "content-type": "application/json", "content-length": Buffer.byteLength(body) };
    const { statusCode: status = 0, headers: said } = await transport.send({ method: "POST", headers }, body, signal);
    if (status >= 200 && status < 300) return undefined;
    return { error: `it answered HTTP ${status}`, final: status === GONE, waitMs: retryAfterMs(endToEndHeaders(said)) };
  } finally {
    transport.close();
  }
}
