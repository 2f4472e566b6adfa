import * as z from "zod/mini";
import { EVENT_TYPES } from "../options/notifications.js";
import { choice, object, oneOrMany, optional, required, text } from "./values.js";

/** The message never quotes the value, since it may be a secret. */
function secretText(form: RegExp, what: string): z.ZodMiniString {
  return text.check(z.refine((value) => value.includes("${") || form.test(value), `is not ${what}`));
}

const address = secretText(/^https?:\/\/\S/i, "an address that starts with http:// or https://");
const mailbox = text.check(z.regex(/@|\$\{/, "must be an e-mail address"));

const filterShape = {
  events: optional(oneOrMany(choice(...EVENT_TYPES), `one of ${EVENT_TYPES.join(", ")}`), "Default: all of them."),
  agents: optional(oneOrMany(text, "an agent's name"), "Default: all of them."),
};

export const destination = z.union(
  [
    object({
      webhook: required(address, "Each event is a signed POST to this address."),
      secret: required(text, "Signs the requests: whsec_ and 24 to 64 random bytes in base64. Name a variable."),
      ...filterShape,
    }),
    object({ slack: required(address, "The address of an incoming webhook. Name a variable."), ...filterShape }),
    object({
      email: required(oneOrMany(mailbox, "an e-mail address"), "Who gets the mail."),
      from: required(mailbox, "Who sends it."),
      smtp: required(secretText(/^smtps?:\/\/\S/i, "a URL that starts with smtp:// or smtps://"), "The mail server."),
      ...filterShape,
    }),
  ],
  "must be { webhook, secret }, { slack } or { email, from, smtp }",
);
