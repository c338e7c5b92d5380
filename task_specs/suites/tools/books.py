"""The wholesaler's records. Money is in whole US dollars."""

from typing import Literal

from pydantic import BaseModel

Warehouse = Literal["east", "north", "west"]
Carrier = Literal["arrow", "beacon", "comet"]
Tier = Literal["standard", "silver", "gold"]
OrderStatus = Literal["open", "shipped", "delivered", "cancelled", "archived"]

FIRST_NEW_ORDER = 9001


class Customer(BaseModel):
    customer_id: str
    name: str
    address: str
    store_credit_usd: int
    tier: Tier
    is_on_hold: bool


class Product(BaseModel):
    sku: str
    name: str
    list_price_usd: int
    cost_usd: int
    weight_g: int


class Line(BaseModel):
    sku: str
    name: str
    quantity: int
    unit_price_usd: int
    is_final_sale: bool = False

    @property
    def paid_usd(self) -> int:
        return self.quantity * self.unit_price_usd


class Order(BaseModel):
    order_id: str
    customer_id: str
    status: OrderStatus
    age_days: int
    address: str
    lines: list[Line]
    total_usd: int
    refunded_usd: int = 0
    shipment_id: str | None = None


class Shipment(BaseModel):
    shipment_id: str
    warehouse: Warehouse
    carrier: Carrier
    tracking_code: str
    status: Literal["in_transit", "delivered", "lost"] = "in_transit"
    days_since_delivery: int | None = None


class Quote(BaseModel):
    carrier: Carrier
    price_usd: int
    days: int


class Books(BaseModel):
    customers: dict[str, Customer] = {}
    products: dict[str, Product] = {}
    orders: dict[str, Order] = {}
    shipments: dict[str, Shipment] = {}
    stock: dict[str, dict[Warehouse, int]] = {}
    incoming: dict[str, dict[Warehouse, int]] = {}
    contract_prices: dict[str, dict[str, int]] = {}
    """By customer, then SKU."""
    quotes: dict[str, list[Quote]] = {}
    """By open order."""

    def price_for(self, customer_id: str, sku: str) -> int:
        return self.contract_prices.get(customer_id, {}).get(sku, self.products[sku].list_price_usd)


def shipment_id_of(order_id: str) -> str:
    """Depends on the order alone, so that the order in which an agent ships makes no difference."""
    return f"S-{int(order_id.removeprefix('O-')) * 7919 % 90_000 + 10_000}"
