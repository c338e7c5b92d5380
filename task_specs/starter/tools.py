"""Each public function is a tool. The model sees its name, types and docstring, and any exception as an error."""

from typing import NamedTuple


class _Order(NamedTuple):
    status: str
    city: str
    total_usd: float


_ORDERS = {
    1001: _Order("packed", "Nairobi", 7.25),
    1042: _Order("shipped", "Lisbon", 64.00),
    1043: _Order("delivered", "Osaka", 129.90),
    1044: _Order("cancelled", "Quito", 18.50),
}


def order_status(order_id: int) -> str:
    """The status of an order."""
    return _find(order_id).status


def order_city(order_id: int) -> str:
    """The city that an order goes to."""
    return _find(order_id).city


def order_total(order_id: int) -> float:
    """The total of an order, in dollars."""
    return _find(order_id).total_usd


def _find(order_id: int) -> _Order:
    if order_id not in _ORDERS:
        raise LookupError(f"There is no order {order_id}.")
    return _ORDERS[order_id]
