"""Draws the records that a task is about, among others that it must leave alone."""

from collections.abc import Sequence
from random import Random
from typing import Any, get_args

from .books import (
    FIRST_NEW_ORDER,
    Books,
    Carrier,
    Customer,
    Line,
    Order,
    OrderStatus,
    Product,
    Quote,
    Shipment,
    Tier,
    Warehouse,
    shipment_id_of,
)

Basket = list[tuple[int, Product]]
"""Quantities and their products."""

WAREHOUSES: tuple[Warehouse, ...] = get_args(Warehouse)
CARRIERS: tuple[Carrier, ...] = get_args(Carrier)

TREES = ("Alder", "Birch", "Cedar", "Juniper", "Larch", "Maple", "Poplar", "Spruce", "Walnut", "Willow")
TRADES = ("Builders", "Interiors", "Joinery", "Labs", "Marine", "Workshop")
STREETS = ("Canal Street", "Depot Lane", "Foundry Road", "Harbour Way", "Mill Road", "Quarry Lane")
MATERIALS = ("Brass", "Chrome", "Copper", "Iron", "Nickel", "Steel", "Zinc")
# No part's name is inside another's, so a full product name finds that product and its XL version alone.
PARTS = (
    *("Anchor", "Bracket", "Caster", "Chain", "Clamp", "Cleat", "Coupling", "Dowel", "Flange", "Gasket", "Grille"),
    *("Handle", "Hinge", "Hook", "Knob", "Latch", "Nozzle", "Padlock", "Pulley", "Rivet", "Shackle", "Valve"),
)


class Sampler:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.books = Books()
        # Drawn without replacement: no id, name or address ever stands for two things.
        self._numbers = iter(rng.sample(range(1000, FIRST_NEW_ORDER), 100))
        self._trees = iter(rng.sample(TREES, len(TREES)))
        self._parts = iter(rng.sample(PARTS, len(PARTS)))
        bystander = self.customer()
        self.order("open", bystander)
        self.delivered(rng.randint(2, 60), bystander)

    def setup(self) -> dict[str, Any]:
        """Sorted by id, so that a record's place in a list says nothing of its part in the task."""
        return {name: dict(sorted(table.items())) for name, table in self.books.model_dump().items()}

    def address(self) -> str:
        return f"{next(self._numbers)} {self.rng.choice(STREETS)}"

    def customer(self, tier: Tier | None = None, is_on_hold: bool = False) -> Customer:
        """With a second company of a similar name."""
        tree = next(self._trees)
        wanted, similar = self.rng.sample(TRADES, 2)
        self._add_customer(f"{tree} {similar}", None, is_on_hold=False)
        return self._add_customer(f"{tree} {wanted}", tier, is_on_hold)

    def product(self) -> Product:
        name = f"{self.rng.choice(MATERIALS)} {next(self._parts)}"
        if self.rng.random() < 0.3:
            self._add_product(f"{name} XL")
        return self._add_product(name)

    def products(self, count: int) -> list[Product]:
        return [self.product() for _ in range(count)]

    def basket(self, count: int) -> Basket:
        return [(self.rng.randint(2, 9), product) for product in self.products(count)]

    def contract_price(self, customer: Customer, product: Product) -> int:
        price = product.list_price_usd - self.rng.randint(1, 6)
        self.books.contract_prices.setdefault(customer.customer_id, {})[product.sku] = price
        return price

    def line(self, product: Product | None = None, quantity: int | None = None, is_final_sale: bool = False) -> Line:
        """Paid below the list price, and so little that three lines stay under the limit on refunds."""
        product = product or self.product()
        return Line(
            sku=product.sku,
            name=product.name,
            quantity=quantity or self.rng.randint(2, 3),
            unit_price_usd=product.list_price_usd - self.rng.randint(1, 5),
            is_final_sale=is_final_sale,
        )

    def lines(self, count: int) -> list[Line]:
        return [self.line() for _ in range(count)]

    def order(self, status: OrderStatus, customer: Customer | None = None, lines: Sequence[Line] = ()) -> Order:
        """For a delivered one, see `delivered`."""
        customer, lines = customer or self.customer(), list(lines) or self.lines(1)
        youngest, oldest = {"open": (0, 2), "shipped": (3, 9), "archived": (400, 900)}.get(status, (10, 90))
        order = Order(
            order_id=f"O-{next(self._numbers)}",
            customer_id=customer.customer_id,
            status=status,
            age_days=self.rng.randint(youngest, oldest),
            address=customer.address,
            lines=self.rng.sample(lines, len(lines)),
            total_usd=sum(line.paid_usd for line in lines),
        )
        self.books.orders[order.order_id] = order
        if status == "open":
            self._add_quotes(order)
        elif status in ("shipped", "delivered"):
            self._add_shipment(order)
        return order

    def delivered(self, days_ago: int, customer: Customer | None = None, lines: Sequence[Line] = ()) -> Order:
        order = self.order("delivered", customer, lines)
        order.age_days = days_ago + self.rng.randint(10, 14)
        self.shipment(order).status, self.shipment(order).days_since_delivery = "delivered", days_ago
        return order

    def lost(self, customer: Customer, lines: Sequence[Line] = ()) -> Order:
        order = self.order("shipped", customer, lines)
        self.shipment(order).status = "lost"
        return order

    def shipment(self, order: Order) -> Shipment:
        return self.books.shipments[shipment_id_of(order.order_id)]

    def _add_customer(self, name: str, tier: Tier | None, is_on_hold: bool) -> Customer:
        customer = Customer(
            customer_id=f"C-{next(self._numbers)}",
            name=name,
            address=self.address(),
            store_credit_usd=self.rng.randrange(0, 60, 5),
            tier=tier or self.rng.choice(get_args(Tier)),
            is_on_hold=is_on_hold,
        )
        self.books.customers[customer.customer_id] = customer
        return customer

    def _add_product(self, name: str) -> Product:
        price = self.rng.randint(20, 50)
        product = Product(
            sku=f"P-{next(self._numbers)}",
            name=name,
            list_price_usd=price,
            cost_usd=price - self.rng.randint(8, 12),
            weight_g=self.rng.randrange(50, 900, 10),
        )
        self.books.products[product.sku] = product
        self.books.stock[product.sku] = dict(zip(WAREHOUSES, self.rng.sample(range(20, 60), 3), strict=True))
        self.books.incoming[product.sku] = {warehouse: self.rng.randint(60, 99) for warehouse in WAREHOUSES}
        return product

    def _add_quotes(self, order: Order) -> None:
        """The faster, the dearer, with no ties."""
        prices, days = sorted(self.rng.sample(range(6, 40), 3)), sorted(self.rng.sample(range(1, 10), 3), reverse=True)
        offers = zip(self.rng.sample(CARRIERS, 3), prices, days, strict=True)
        quotes = [Quote(carrier=carrier, price_usd=price, days=days) for carrier, price, days in offers]
        self.books.quotes[order.order_id] = sorted(quotes, key=lambda quote: quote.carrier)

    def _add_shipment(self, order: Order) -> None:
        order.shipment_id = shipment_id_of(order.order_id)
        self.books.shipments[order.shipment_id] = Shipment(
            shipment_id=order.shipment_id,
            warehouse=self.rng.choice(WAREHOUSES),
            carrier=self.rng.choice(CARRIERS),
            tracking_code=f"TK{self.rng.randrange(10**7, 10**8)}",
        )
