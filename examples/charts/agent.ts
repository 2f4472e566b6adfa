// An ordinary AI SDK agent that answers a question about a chart.
import { openai } from "@ai-sdk/openai";
import { generateText } from "ai";

export interface Question {
  question: string;
  chart: { mediaType: string; base64: string };
}

export async function answer({ question, chart }: Question): Promise<string> {
  const { text } = await generateText({
    model: openai("gpt-6-luna"),
    system: "Answer from the chart, in one sentence. Name a bar by its colour.",
    messages: [
      {
        role: "user",
        content: [
          { type: "file", mediaType: chart.mediaType, data: chart.base64 },
          { type: "text", text: question },
        ],
      },
    ],
  });
  return text;
}
