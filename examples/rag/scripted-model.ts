// Stands in for the agent's model and for the judges, so that the example needs no key. They compare whole sentences.
import { defineScript } from "stillpass/testing";

const sentencesOf = (text: string): string[] => text.split(/(?<=\.) /);

/** A level from 1 to 5, by the share of the sentences that the text holds. */
function grade(sentences: string[], text: string, where: string): { reason: string; level: number } {
  const found = sentences.filter((sentence) => text.includes(sentence)).length;
  const level = 1 + Math.round((4 * found) / sentences.length);
  return { reason: `${found} of ${sentences.length} statements are in ${where}.`, level };
}

export default defineScript(({ messages, lastUser }) => {
  const instructions = messages[0]?.text ?? "";
  if (!instructions.startsWith("You grade")) return instructions.split("\n- ").slice(1).join(" ") || "I do not know.";
  const { answer, reference, trace } = JSON.parse(lastUser);
  return JSON.stringify(
    trace
      ? { supported: grade(sentencesOf(answer), JSON.stringify(trace), "the articles") }
      : { agrees: grade(sentencesOf(reference.answer), answer, "the answer") },
  );
});
