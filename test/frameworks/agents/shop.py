import json
import os

INSTRUCTIONS = "You handle refunds. Look the order up, refund it, then tell the customer."
SCHEMA = {"type": "object", "properties": {"orderId": {"type": "string"}}, "required": ["orderId"]}


def get_order(orderId: str) -> str:
    """Look up an order"""
    return json.dumps({"orderId": orderId, "status": "delivered"})


def refund(orderId: str) -> str:
    """Refund an order"""
    if "SHOP_LEDGER" in os.environ:
        with open(os.environ["SHOP_LEDGER"], "a") as ledger:
            print(orderId, file=ledger)
    return json.dumps({"orderId": orderId, "refunded": True})


TOOLS = {"get_order": get_order, "refund": refund}
