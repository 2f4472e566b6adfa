from shop import get_order, refund
from smolagents import CodeAgent, OpenAIModel, ToolCallingAgent, tool

model = OpenAIModel("gpt-5-mini")
TOOLS = [tool(get_order), tool(refund)]


def tool_calling(question):
    return ToolCallingAgent(TOOLS, model).run(question)


def code(question):
    return CodeAgent(TOOLS, model).run(question)
