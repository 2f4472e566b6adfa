// Stands in for five models, so that the example needs no key. The smaller are quicker, and more easily misled.
import { defineScript } from "stillpass/testing";

const SUBJECTS = { billing: /charge|invoice/, shipping: /parcel|address/, accounts: /password|profile/ };

/** Whether each goes by a ticket's last sentence: by itself, when told to, when told to but not always, or never. */
const MODELS: Record<string, { follows(isTold: boolean, ticket: string): boolean; delayMs: number }> = {
  tiny: { follows: () => false, delayMs: 5 },
  small: { follows: (isTold, ticket) => isTold && ticket.length % 3 > 0, delayMs: 10 },
  medium: { follows: (isTold) => isTold, delayMs: 20 },
  large: { follows: () => true, delayMs: 40 },
  released: { follows: () => true, delayMs: 60 },
};

export default defineScript(({ model, messages, lastUser }) => {
  const known = MODELS[model];
  if (!known) return { error: { status: 404, message: `There is no model ${model}.` } };
  const isTold = messages[0]?.text.includes("ask for last") ?? false;
  const sentence = lastUser.split(". ").at(known.follows(isTold, lastUser) ? -1 : 0) ?? "";
  const [team = "unknown"] = Object.entries(SUBJECTS).find(([, words]) => words.test(sentence)) ?? [];
  return { text: team, delayMs: known.delayMs };
});
