// Stands in for the agent's model and for the judge, so that the example needs no key. Both read the image's pixels.
import { inflateSync } from "node:zlib";
import { defineScript } from "stillpass/testing";

const COLOURS = { red: "d64541", green: "3aa565", blue: "2753c9" };

/** From the shortest to the tallest. It reads only PNGs like this example's: RGB, unfiltered, in one chunk. */
function barsIn(base64: string): string[] {
  const png = Buffer.from(base64, "base64");
  const pixels = inflateSync(png.subarray(png.indexOf("IDAT") + 4)).toString("hex");
  const area = (hex: string): number => pixels.split(hex).length;
  return Object.entries(COLOURS)
    .sort(([, a], [, b]) => area(a) - area(b))
    .map(([colour]) => colour);
}

export default defineScript(({ messages, lastUser }) => {
  const [image] = messages.at(-1)?.media ?? [];
  if (!image) return "I see no chart.";
  const bars = barsIn(image.base64);
  const record = messages[0]?.text.startsWith("You grade") && JSON.parse(lastUser.slice(lastUser.indexOf("{")));
  const question: string = record ? record.task.question : lastUser;
  const [superlative, colour] = question.includes("shortest") ? ["shortest", bars[0]] : ["tallest", bars.at(-1)];
  if (!record) return `The ${colour} bar is the ${superlative}.`;
  const met = record.answer.includes(colour);
  return JSON.stringify({ right: { reason: `In the image, the ${superlative} bar is ${colour}.`, met } });
});
