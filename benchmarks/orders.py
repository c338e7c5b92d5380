"""The tool that every contender offers."""


def look_up(order: int) -> str:
    """Look an order up.

    Args:
        order: The number of the order.
    """
    return f"Order {order} holds {order % 5 + 1} items, was paid by card and has shipped from warehouse {order % 7}."
