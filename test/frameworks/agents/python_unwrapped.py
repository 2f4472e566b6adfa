"""The agents of three frameworks, exported as they are."""
from dataclasses import dataclass

import agents
import pydantic_ai
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from shop import get_order, refund

INSTRUCTIONS = "You handle refunds."

model = ChatOpenAI(model="gpt-5-mini").bind_tools([get_order, refund])
builder = StateGraph(MessagesState)
builder.add_node("model", lambda state: {"messages": model.invoke([("system", INSTRUCTIONS), *state["messages"]])})
builder.add_node("tools", ToolNode([get_order, refund]))
builder.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
graph = builder.compile()
saving_graph = builder.compile(checkpointer=InMemorySaver())

openai_agent = agents.Agent(
    name="Refunds",
    model="gpt-5-mini",
    instructions=INSTRUCTIONS,
    tools=[agents.function_tool(get_order), agents.function_tool(refund)],
)


@dataclass
class Deps:
    customer: str


pydantic_agent = pydantic_ai.Agent("openai:gpt-5-mini", deps_type=Deps, tools=[get_order, refund])


@pydantic_agent.system_prompt
def instructions(context: pydantic_ai.RunContext[Deps]) -> str:
    return INSTRUCTIONS if context.deps.customer == "ann" else ""


pausing_agent = pydantic_ai.Agent(
    "openai:gpt-5-mini",
    output_type=[str, pydantic_ai.DeferredToolRequests],
    tools=[get_order, pydantic_ai.Tool(refund, requires_approval=True)],
)
