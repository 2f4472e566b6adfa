import shop
from smolagents import CodeAgent, OpenAIModel, tool
from stillpass import traced

model = OpenAIModel("gpt-5-mini")


@tool
@traced
def get_order(order_id: str) -> str:
    """Looks up an order.

    Args:
        order_id: The order's id.
    """
    return shop.get_order(order_id)


@tool
@traced
def refund(order_id: str) -> str:
    """Refunds an order.

    Args:
        order_id: The order's id.
    """
    return shop.refund(order_id)


def code(question):
    return CodeAgent([get_order, refund], model).run(question)
