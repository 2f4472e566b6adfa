from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from shop import get_order, refund

TOOLS = [get_order, refund]
model = ChatOpenAI(model="gpt-5-mini").bind_tools(TOOLS)
builder = StateGraph(MessagesState)
builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
builder.add_node("tools", ToolNode(TOOLS))
builder.add_edge(START, "model")
builder.add_conditional_edges("model", tools_condition)
builder.add_edge("tools", "model")
graph = builder.compile()

prebuilt = create_agent(ChatOpenAI(model="gpt-5-mini", use_responses_api=True), TOOLS)


def invoke(question):
    return graph.invoke({"messages": [("user", question)]})["messages"][-1].text


async def stream(question):
    async for chunk, metadata in prebuilt.astream({"messages": [("user", question)]}, stream_mode="messages"):
        if metadata["langgraph_node"] == "model":
            yield chunk.text
