"""The tools of the Python agents. Each logs its call, so that a test knows what really ran."""
import json
import os


def log(name, order_id):
    with open(os.environ["SHOP_LOG"], "a") as file:
        print(name, order_id, file=file)


def get_order(order_id: str) -> str:
    """Looks up an order.

    Args:
        order_id: The order's id.
    """
    log("get_order", order_id)
    return json.dumps({"status": "delivered"})


def refund(order_id: str) -> str:
    """Refunds an order.

    Args:
        order_id: The order's id.
    """
    log("refund", order_id)
    return json.dumps({"receipt": f"real-{order_id}"})
