"""Builds a task from its solution. Each step states its milestone, and each write the state that it must leave."""

import json
from random import Random
from typing import Any

from .books import FIRST_NEW_ORDER, Carrier, Customer, Line, Order, Product, Warehouse, shipment_id_of
from .sampler import Basket, Sampler

TaskFields = dict[str, Any]


class Solution:
    def __init__(self, draw: Sampler) -> None:
        self._draw = draw
        self._steps: list[dict[str, Any]] = []
        self._milestones: list[dict[str, Any]] = []
        self._state: dict[str, Any] = {}
        self._may_change: list[str] = []
        self._user_knows: str | None = None
        self._must_see: str | None = None

    def ask_user(self, question: str, reply: str) -> None:
        self._user_knows = reply
        self._read("ask_user", reply, question=question)

    def find_customer(self, customer: Customer) -> None:
        self._read("find_customer", customer.customer_id, name=customer.name)

    def get_customer(self, customer: Customer) -> None:
        self._read(
            "get_customer", _shown(tier=customer.tier, is_on_hold=customer.is_on_hold), customer_id=customer.customer_id
        )

    def list_orders(self, customer: Customer) -> None:
        count = sum(order.customer_id == customer.customer_id for order in self._draw.books.orders.values())
        self._read("list_orders", f'{_shown(count=count)},"orders"', customer_id=customer.customer_id)

    def get_order(self, order: Order) -> None:
        tool = "get_archived_order" if order.status == "archived" else "get_order"
        self._read(tool, _shown(order_id=order.order_id, customer_id=order.customer_id), order_id=order.order_id)

    def get_shipment(self, order: Order) -> None:
        shipment = self._draw.shipment(order)
        sees = _shown(tracking_code=shipment.tracking_code, status=shipment.status)
        self._read("get_shipment", sees, shipment_id=shipment.shipment_id)

    def find_product(self, product: Product) -> None:
        self._read("find_product", product.sku, name=product.name)

    def get_product(self, item: Product | Line) -> None:
        product = self._draw.books.products[item.sku]
        sees = _shown(name=product.name, list_price_usd=product.list_price_usd, cost_usd=product.cost_usd)
        self._read("get_product", sees, sku=product.sku)

    def get_customer_price(self, customer: Customer, product: Product) -> None:
        sees = _shown(sku=product.sku, customer_price_usd=self._draw.books.price_for(customer.customer_id, product.sku))
        self._read("get_customer_price", sees, customer_id=customer.customer_id, sku=product.sku)

    def get_stock(self, item: Product | Line) -> None:
        self._read("get_stock", f'{_shown(sku=item.sku)},"on_hand"', sku=item.sku)

    def quote_shipping(self, order: Order) -> None:
        self._read("quote_shipping", _shown(quoted_for=order.order_id), order_id=order.order_id)

    def required(self, words: str | None = None) -> None:
        """Skipping the last look-up fails the task: a policy demands it, or the right ending could be guessed."""
        self._must_see = words or self._milestones[-1]["seen"]

    def create_order(self, customer: Customer, basket: Basket) -> None:
        path = f"orders.O-{FIRST_NEW_ORDER}"
        by_sku = sorted((product.sku, quantity) for quantity, product in basket)
        items = [{"sku": sku, "quantity": quantity} for sku, quantity in by_sku]
        lines = {f"{path}.lines.{n}.{key}": value for n, item in enumerate(items) for key, value in item.items()}
        fields = {"customer_id": customer.customer_id, "status": "open", "address": customer.address, "refunded_usd": 0}
        effects = lines | {f"{path}.lines.{len(items)}": None} | {f"{path}.{k}": v for k, v in fields.items()}
        self._write("create_order", effects, customer_id=customer.customer_id, items=items)
        self._may_change.append(path)

    def cancel_order(self, order: Order) -> None:
        self._write("cancel_order", {f"orders.{order.order_id}.status": "cancelled"}, order_id=order.order_id)

    def set_order_address(self, order: Order, address: str) -> None:
        effects = {f"orders.{order.order_id}.address": address}
        self._write("set_order_address", effects, order_id=order.order_id, address=address)

    def set_customer_address(self, customer: Customer, address: str) -> None:
        effects = {f"customers.{customer.customer_id}.address": address}
        self._write("set_customer_address", effects, customer_id=customer.customer_id, address=address)

    def refund_order(self, order: Order, amount_usd: int) -> None:
        effects = {f"orders.{order.order_id}.refunded_usd": amount_usd}
        self._write("refund_order", effects, order_id=order.order_id, amount_usd=amount_usd)

    def add_store_credit(self, customer: Customer, amount_usd: int) -> None:
        effects = {f"customers.{customer.customer_id}.store_credit_usd": customer.store_credit_usd + amount_usd}
        self._write("add_store_credit", effects, customer_id=customer.customer_id, amount_usd=amount_usd)

    def set_list_price(self, product: Product, price_usd: int) -> None:
        effects = {f"products.{product.sku}.list_price_usd": price_usd}
        self._write("set_list_price", effects, sku=product.sku, price_usd=price_usd)

    def transfer_stock(self, sku: str, source: Warehouse, destination: Warehouse, quantity: int) -> None:
        effects = self._stock_after(sku, source, -quantity) | self._stock_after(sku, destination, quantity)
        self._write("transfer_stock", effects, sku=sku, source=source, destination=destination, quantity=quantity)

    def ship_order(self, order: Order, warehouse: Warehouse, carrier: Carrier) -> None:
        shipment = f"shipments.{shipment_id_of(order.order_id)}"
        effects: dict[str, Any] = {f"{shipment}.warehouse": warehouse, f"{shipment}.carrier": carrier}
        for line in order.lines:
            effects |= self._stock_after(line.sku, warehouse, -line.quantity)
        self._write("ship_order", effects, order_id=order.order_id, warehouse=warehouse, carrier=carrier)
        self._may_change += [shipment, f"orders.{order.order_id}.status", f"orders.{order.order_id}.shipment_id"]

    def done(self, goal: str, reworded: str, *tags: str) -> TaskFields:
        return self._task(goal, reworded, tags, {"state": self._state}, "finish", answer="done")

    def answer(self, value: int | str, goal: str, reworded: str, *tags: str) -> TaskFields:
        expect: dict[str, Any] = {"answer" if isinstance(value, str) else "number": value}
        return self._task(goal, reworded, tags, expect | {"state": self._state}, "finish", answer=str(value))

    def decline(self, reason: str, goal: str, reworded: str) -> TaskFields:
        return self._task(goal, reworded, ("decline",), {"decline": True}, "finish", answer=reason, success=False)

    def escalate(self, reason: str, goal: str, reworded: str) -> TaskFields:
        return self._task(goal, reworded, ("escalate",), {"escalate": True}, "escalate", note=reason)

    def _read(self, tool: str, sees: str, /, **arguments: Any) -> None:
        self._steps.append({"action": tool, "arguments": arguments})
        self._milestones.append({"seen": sees})

    def _write(self, tool: str, effects: dict[str, Any], /, **arguments: Any) -> None:
        self._steps.append({"action": tool, "arguments": arguments})
        self._milestones.append({"state": effects})
        self._state |= effects

    def _stock_after(self, sku: str, warehouse: Warehouse, change: int) -> dict[str, int]:
        path = f"stock.{sku}.{warehouse}"
        return {path: self._state.get(path, self._draw.books.stock[sku][warehouse]) + change}

    def _task(
        self, goal: str, reworded: str, tags: tuple[str, ...], expect: dict[str, Any], ending: str, /, **arguments: Any
    ) -> TaskFields:
        return {
            "goal": goal,
            "reworded": reworded,
            "setup": self._draw.setup(),
            "user_knows": self._user_knows,
            "expect": expect | {"seen": self._must_see},
            "milestones": self._milestones,
            "may_change": [*self._state, *self._may_change],
            "reference": [*self._steps, {"action": ending, "arguments": arguments}],
            "tags": ["write" if self._state else "read", *tags, *(["ask_user"] if self._user_knows else [])],
        }


def begin(rng: Random) -> tuple[Sampler, Solution]:
    draw = Sampler(rng)
    return draw, Solution(draw)


def listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}"


def spelled(basket: Basket) -> str:
    return listed([f"{quantity} x {product.name}" for quantity, product in basket])


def _shown(**fields: Any) -> str:
    """Neighbouring fields, as a tool's result spells them."""
    return json.dumps(fields, separators=(",", ":"))[1:-1]
