// A RAG agent on the AI SDK. `traced` puts what it retrieves into the trace.
import { openai } from "@ai-sdk/openai";
import { generateText } from "ai";
import { traced } from "stillpass";
import { ARTICLES } from "./articles.js";

// To break the retriever, set this to 1. Every answer is still true, and half of it is missing.
const TOP_K = 3;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z]{5,}/g) ?? [];

const search = traced(
  "search",
  (question: string) => {
    const asked = wordsOf(question);
    return Object.entries(ARTICLES)
      .map(([id, text]) => ({ id, text, hits: wordsOf(text).filter((word) => asked.includes(word)).length }))
      .filter(({ hits }) => hits > 0)
      .sort((a, b) => b.hits - a.hits)
      .slice(0, TOP_K);
  },
  { kind: "retrieval" },
);

export async function answer(question: string): Promise<string> {
  const articles = await search(question);
  const { text } = await generateText({
    model: openai("gpt-6-luna"),
    system: `Answer from these articles alone.\n${articles.map(({ text }) => `- ${text}`).join("\n")}`,
    prompt: question,
  });
  return text;
}
