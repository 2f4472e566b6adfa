import { tool } from "@langchain/core/tools";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { instructions, shopTools } from "./shop.js";

const tools = shopTools.map(({ name, description, schema, run }) => tool(run, { name, description, schema }));

function agentOn(chat) {
  const model = chat.bindTools(tools);
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("agent", async ({ messages }) => ({
      messages: [await model.invoke([{ role: "system", content: instructions }, ...messages])],
    }))
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "agent")
    .addConditionalEdges("agent", toolsCondition, ["tools", END])
    .addEdge("tools", "agent")
    .compile();
  return async (input) => (await graph.invoke({ messages: [{ role: "user", content: input }] })).messages.at(-1).text;
}

export const plain = agentOn(new ChatOpenAI({ model: "gpt-5-mini" }));

/** All callers queue behind this one client's limiter. */
export const limited = agentOn(new ChatOpenAI({ model: "gpt-5-mini", maxConcurrency: 4 }));
