import { once } from "node:events";
import { Socket } from "node:net";
import { createTransport } from "nodemailer";
import { LOOPBACK } from "../../gateway/index.js";
import type { DestinationSpec } from "../../suite/options/notifications.js";
import { mailOf } from "./messages.js";
import type { DeliveryFailure, Notice } from "./outbox.js";

type MailDestination = Extract<DestinationSpec, { smtp: string }>;

export async function sendMail(
  { email: to, from, smtp }: MailDestination,
  id: string,
  notice: Notice,
  signal: AbortSignal,
): Promise<DeliveryFailure | undefined> {
  const url = new URL(smtp);
  // Without this, a server that offers no STARTTLS is sent the password in the clear.
  if (url.password && !LOOPBACK.test(url.hostname) && !url.searchParams.has("requireTLS"))
    url.searchParams.set("requireTLS", "true");
  // Ours, since the library has a time limit for each step and none for the whole.
  const socket = new Socket();
  const late = once(signal, "abort").then(() => Promise.reject(signal.reason));
  try {
    const message = { from, to, ...mailOf(notice), messageId: `<${id}@stillpass.invalid>` };
    const { rejected } = await Promise.race([createTransport({ url: url.href, socket }).sendMail(message), late]);
    // The others have it, and would get it again with each try.
    return rejected.length > 0 ? { error: `the server refused ${rejected.join(", ")}`, final: true } : undefined;
  } finally {
    socket.destroy();
  }
}
