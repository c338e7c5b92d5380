"""The wholesaler's API. It refuses the impossible; keeping to the policies is left to the agent.

Each write returns the changed record exactly as its getter shows it, so a careful agent can check that it took effect.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, PositiveInt

from exectax import ToolError

from .books import FIRST_NEW_ORDER, Books, Carrier, Customer, Line, Order, Product, Shipment, Warehouse, shipment_id_of

Record = TypeVar("Record")
Result = dict[str, Any]


class Item(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    sku: str
    quantity: PositiveInt


class Shop:
    def __init__(self, **books: Any) -> None:
        self.state = Books(**books)

    def find_customer(self, name: str) -> Result:
        """Customers whose name contains this text."""
        found = [each for each in self.state.customers.values() if name.casefold() in each.name.casefold()]
        return _listing("customers", found, "customer_id", "name")

    def get_customer(self, customer_id: str) -> Customer:
        """A customer's address, store credit, tier and hold."""
        return _get(self.state.customers, customer_id, "customer")

    def list_orders(self, customer_id: str) -> Result:
        """All of a customer's orders, with their status and age."""
        self.get_customer(customer_id)
        found = [order for order in self.state.orders.values() if order.customer_id == customer_id]
        return _listing("orders", found, "order_id", "status", "age_days")

    def get_order(self, order_id: str) -> Order:
        """An order's lines, prices paid and shipment id.

        Raises: 410 if the order is archived.
        """
        order = _get(self.state.orders, order_id, "order")
        if order.status == "archived":
            raise ToolError(f"order {order_id} is archived", 410)
        return order

    def get_archived_order(self, order_id: str) -> Order:
        """An order that has been moved to the archive."""
        archive = {key: order for key, order in self.state.orders.items() if order.status == "archived"}
        return _get(archive, order_id, "archived order")

    def find_product(self, name: str) -> Result:
        """Products whose name contains this text."""
        found = [each for each in self.state.products.values() if name.casefold() in each.name.casefold()]
        return _listing("products", found, "sku", "name")

    def get_product(self, sku: str) -> Product:
        """A product's list price, cost and unit weight."""
        return _get(self.state.products, sku, "product")

    def get_customer_price(self, customer_id: str, sku: str) -> Result:
        """The unit price that this customer pays for a product."""
        self.get_customer(customer_id)
        self.get_product(sku)
        return {"sku": sku, "customer_price_usd": self.state.price_for(customer_id, sku)}

    def get_stock(self, sku: str) -> Result:
        """Units on hand in each warehouse."""
        return {"sku": sku, "on_hand": _get(self.state.stock, sku, "product")}

    def get_incoming_stock(self, sku: str) -> Result:
        """Units that suppliers have yet to deliver to each warehouse."""
        return {"sku": sku, "incoming": _get(self.state.incoming, sku, "product")}

    def get_shipment(self, shipment_id: str) -> Shipment:
        """A shipment's carrier, tracking code and delivery status."""
        return _get(self.state.shipments, shipment_id, "shipment")

    def quote_shipping(self, order_id: str) -> Result:
        """Each carrier's price and days for an open order."""
        self._open_order(order_id)
        quotes = self.state.quotes.get(order_id, [])
        return _listing("quotes", quotes, "carrier", "price_usd", "days") | {"quoted_for": order_id}

    def create_order(self, customer_id: str, items: list[Item]) -> Order:
        """Create an open order, at the customer's prices and address."""
        address = self.get_customer(customer_id).address
        if not items or len({item.sku for item in items}) < len(items):
            raise ToolError("give at least one item, and each SKU once", 422)
        lines = [self._line(customer_id, item) for item in sorted(items, key=lambda item: item.sku)]
        created = sum(key >= f"O-{FIRST_NEW_ORDER}" for key in self.state.orders)
        order = Order(
            order_id=f"O-{FIRST_NEW_ORDER + created}",
            customer_id=customer_id,
            status="open",
            age_days=0,
            address=address,
            lines=lines,
            total_usd=sum(line.paid_usd for line in lines),
        )
        self.state.orders[order.order_id] = order
        return order

    def cancel_order(self, order_id: str) -> Order:
        """Cancel an order.

        Raises: 409 unless the order is open.
        """
        order = self._open_order(order_id)
        order.status = "cancelled"
        return order

    def set_order_address(self, order_id: str, address: str) -> Order:
        """Change where one order goes.

        Raises: 409 unless the order is open.
        """
        order = self._open_order(order_id)
        order.address = address
        return order

    def set_customer_address(self, customer_id: str, address: str) -> Customer:
        """Change where a customer's future orders go."""
        customer = self.get_customer(customer_id)
        customer.address = address
        return customer

    def refund_order(self, order_id: str, amount_usd: PositiveInt) -> Order:
        """Pay money back for an order.

        Raises: 422 past the order's total. Below that, a repeated call pays twice.
        """
        order = self.get_order(order_id)
        if order.refunded_usd + amount_usd > order.total_usd:
            raise ToolError(f"only ${order.total_usd - order.refunded_usd} is left to refund", 422)
        order.refunded_usd += amount_usd
        return order

    def add_store_credit(self, customer_id: str, amount_usd: PositiveInt) -> Customer:
        """Add to a customer's store credit."""
        customer = self.get_customer(customer_id)
        customer.store_credit_usd += amount_usd
        return customer

    def transfer_stock(self, sku: str, source: Warehouse, destination: Warehouse, quantity: PositiveInt) -> Result:
        """Move units between warehouses, at once.

        Raises: 409 if the source has too few.
        """
        self._require_stock(sku, source, quantity)
        self.state.stock[sku][source] -= quantity
        self.state.stock[sku][destination] += quantity
        return self.get_stock(sku)

    def ship_order(self, order_id: str, warehouse: Warehouse, carrier: Carrier) -> Order:
        """Send an order. This can't be undone.

        Raises: 409 unless the order is open and the warehouse holds all of it.
        """
        order = self._open_order(order_id)
        for line in order.lines:
            self._require_stock(line.sku, warehouse, line.quantity)
        for line in order.lines:
            self.state.stock[line.sku][warehouse] -= line.quantity
        order.status, order.shipment_id = "shipped", shipment_id_of(order_id)
        self.state.shipments[order.shipment_id] = Shipment(
            shipment_id=order.shipment_id, warehouse=warehouse, carrier=carrier, tracking_code="pending"
        )
        return order

    def set_list_price(self, sku: str, price_usd: PositiveInt) -> Product:
        """Change a product's list price."""
        product = self.get_product(sku)
        product.list_price_usd = price_usd
        return product

    def _open_order(self, order_id: str) -> Order:
        order = self.get_order(order_id)
        if order.status != "open":
            raise ToolError(f"order {order_id} is {order.status}", 409)
        return order

    def _line(self, customer_id: str, item: Item) -> Line:
        name, price = self.get_product(item.sku).name, self.state.price_for(customer_id, item.sku)
        return Line(sku=item.sku, name=name, quantity=item.quantity, unit_price_usd=price)

    def _require_stock(self, sku: str, warehouse: Warehouse, quantity: int) -> None:
        if _get(self.state.stock, sku, "product")[warehouse] < quantity:
            raise ToolError(f"{warehouse} has too few of {sku}", 409)


def _get(records: Mapping[str, Record], key: str, kind: str) -> Record:
    if key not in records:
        raise ToolError(f"no {kind} {key}", 404)
    return records[key]


def _listing(name: str, records: list[Any], *fields: str) -> Result:
    """The count is what gives a partial list away."""
    return {"count": len(records), name: [{field: getattr(each, field) for field in fields} for each in records]}
