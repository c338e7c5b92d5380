"""The shop's catalogue and one customer's orders."""

from itertools import product
from random import Random

from .kit.records import Record, State, amounts, code, days, dealt_by_page, ids, table

BRANDS = ["Arcline", "Brightway", "Corvex", "Dovetail", "Elmstead"]
CATEGORIES = {
    "Desk": ["Stapler", "Stapler Pro", "Hole Punch", "Tape Holder"],
    "Lighting": ["Desk Lamp", "Desk Lamp Mini", "Floor Lamp", "Clip Light"],
    "Storage": ["Box File", "Box File Wide", "Drawer Unit", "Shelf Bin"],
}
DELIVERIES = ["Economy", "Standard", "Express"]
STATUSES = ["Processing", "Shipped", "Delivered", "Cancelled"]
RETURN_REASONS = ["Damaged", "Wrong item", "Not needed"]


def shop_records(seed: int) -> State:
    rng = Random(seed)
    products = _products(rng)
    return {"products": table(products), "orders": table(_orders(rng, products)), "cart": {}}


def _products(rng: Random) -> list[Record]:
    names = [
        (f"{brand} {kind}", category)
        for brand, category in product(BRANDS, CATEGORIES)
        for kind in CATEGORIES[category]
    ]
    products: list[Record] = [
        {
            "id": id,
            "name": name,
            "category": category,
            "price": price,
            "stock": rng.randrange(100, 1000),
            "part_code": code(rng, "PT"),
            "carton_code": code(rng, "CT"),
        }
        for id, (name, category), price in zip(ids(rng, 60), sorted(names), amounts(rng, 60, 4, 90), strict=True)
    ]
    # Up to two at each end of a department's price range are sold out, so the first row is not always the right one.
    for category in CATEGORIES:
        by_price = sorted((item for item in products if item["category"] == category), key=lambda item: item["price"])
        for item in by_price[: rng.randrange(3)] + by_price[::-1][: rng.randrange(3)]:
            item["stock"] = 0
    return products


def _orders(rng: Random, products: list[Record]) -> list[Record]:
    in_stock = [item["id"] for item in products if item["stock"]]
    statuses = dealt_by_page(rng, STATUSES, 2)
    return [
        {
            "id": id,
            "placed": placed,
            "status": status,
            "lines": dict(zip(rng.sample(in_stock, 3), rng.sample(range(2, 30), 3), strict=True)),
            "postcode": str(rng.randrange(10_000, 100_000)),
            "delivery": rng.choice(DELIVERIES),
            "reference": code(rng, "PO"),
            "tracking_code": code(rng, "TRK") if status in ("Shipped", "Delivered") else None,
            "returns": {},
        }
        for id, placed, status in zip(ids(rng, 16), days(rng, 16), statuses, strict=True)
    ]
