// Sends a support ticket to a team. A profile chooses the prompt, and a race swaps the model.
import { openai } from "@ai-sdk/openai";
import { generateText } from "ai";

const SHORT = "Name the team for this ticket: billing, shipping or accounts.";
const LONG = `${SHORT}
Billing has charges, invoices and refunds. Shipping has parcels and addresses. Accounts has passwords and profiles.
If the customer mentions several things, go by the one that they ask for last.`;

export default async function route(ticket: string): Promise<string> {
  const system = process.env.PROMPT === "short" ? SHORT : LONG;
  return (await generateText({ model: openai("released"), system, prompt: ticket })).text;
}
