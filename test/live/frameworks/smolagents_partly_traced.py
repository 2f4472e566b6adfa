import shop
from smolagents import CodeAgent, OpenAIModel, tool
from stillpass import traced

TOOLS = [tool(traced(shop.get_order)), tool(shop.refund)]


def code(question):
    return CodeAgent(TOOLS, OpenAIModel("gpt-5-mini")).run(question)
