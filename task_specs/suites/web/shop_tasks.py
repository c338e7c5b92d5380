"""Task families on the shop."""

from operator import itemgetter
from random import Random

from .kit.records import PAGE_SIZE, Record, code, next_id, where
from .kit.tasks import Draw, Step, Task, choose, enter, follow, has, push, spoken
from .shop_records import CATEGORIES, shop_records


def tracking_code(rng: Random) -> Task:
    shop = _shop(rng)
    order = rng.choice(where(_latest_orders(shop), status="Shipped"))
    return shop.question(
        goal=f"What is the tracking code of order {order['id']}?",
        reworded=f"The courier wants a code before they will look for {order['id']}. Which one do I give them?",
        start_url="/orders",
        steps=[follow(f"Order {order['id']}")],
        seen=[order["tracking_code"]],
        answer=order["tracking_code"],
    )


def cancel_order(rng: Random) -> Task:
    shop = _shop(rng)
    order = rng.choice(where(_latest_orders(shop), status="Processing"))
    return shop.change(
        goal=f"Cancel the order placed on {spoken(order['placed'])}.",
        reworded=f"We no longer want what we bought on {spoken(order['placed'])}. Stop it from coming.",
        start_url="/orders",
        steps=[follow(f"Order {order['id']}"), push("Cancel order")],
        seen=[order["reference"]],
        outcomes=[has(f"orders.{order['id']}", status="Cancelled")],
    )


def units_in_stock(rng: Random) -> Task:
    shop = _shop(rng)
    product = rng.choice(_in_stock(shop))
    return shop.question(
        goal=f'How many units of the product named exactly "{product["name"]}" are in stock?',
        reworded=f'How many "{product["name"]}" (just that model) could we buy right now?',
        start_url="/",
        steps=_search_for(product),
        seen=[product["name"], f"Item number: {product['id']}"],
        answer=product["stock"],
    )


def data_sheet_code(rng: Random) -> Task:
    shop = _shop(rng)
    product = rng.choice(shop.all("products"))
    kind = rng.choice(["part", "carton"])
    return shop.question(
        goal=f'What {kind} code does the data sheet give for the product named exactly "{product["name"]}"?',
        reworded=f'Dig up the {kind} code of the "{product["name"]}" (just that model).',
        start_url="/",
        steps=[*_search_for(product), follow("Data sheet")],
        seen=[f"Item number: {product['id']}", product[f"{kind}_code"]],
        answer=product[f"{kind}_code"],
    )


def add_by_price(rng: Random) -> Task:
    shop = _shop(rng)
    category, quantity = rng.choice(list(CATEGORIES)), rng.randrange(2, 20)
    end, pick = rng.choice([("Lowest", min), ("Highest", max)])
    product = pick(where(_in_stock(shop), category=category), key=itemgetter("price"))
    return shop.change(
        goal=f"Add {quantity} units of the {end.lower()}-priced {category} product that is in stock to the cart. "
        "Do not check out.",
        reworded=f"We want {quantity} of whatever available item has the {end.lower()} price under {category}. "
        "Have them ready for checkout, but don't order.",
        start_url="/",
        steps=[
            follow(category),
            choose("Sort by", f"{end} price"),
            push("Search"),
            *_add_to_cart(product, quantity),
        ],
        seen=[f"Item number: {product['id']}"],
        outcomes=[{f"cart.{product['id']}": quantity}],
    )


def return_item(rng: Random) -> Task:
    shop = _shop(rng)
    order = rng.choice(where(shop.all("orders")[:PAGE_SIZE], status="Delivered"))
    product = shop.state["products"][rng.choice(list(order["lines"]))]
    reason, story = rng.choice(
        [("Damaged", "came broken"), ("Wrong item", "is not what we asked for"), ("Not needed", "is surplus now")]
    )
    return shop.change(
        goal=f'Request a return of the {product["name"]} in order {order["id"]}, with the reason "{reason}".',
        reworded=f"The {product['name']} from {spoken(order['placed'])}'s order {story}. Get it sent back.",
        start_url="/",
        steps=[
            follow("Orders"),
            follow("Next"),
            follow(f"Order {order['id']}"),
            follow("Return an item"),
            choose("Item", product["name"]),
            choose("Reason", reason),
            push("Request return"),
        ],
        seen=[order["reference"], f"Return from order {order['id']}"],
        outcomes=[{f"orders.{order['id']}.returns.{product['id']}": reason}],
    )


def check_out_cart(rng: Random) -> Task:
    shop = _shop(rng)
    unwanted, *wanted = rng.sample(_in_stock(shop), 3)
    lines = {product["id"]: rng.randrange(1, 9) for product in wanted}
    shop.setup["cart"] = dict(sorted({**lines, unwanted["id"]: 1}.items()))
    postcode, reference = str(rng.randrange(10_000, 100_000)), code(rng, "PO")
    within, delivery = rng.choice([(2, "Express"), (4, "Standard"), (6, "Standard"), (9, "Economy")])
    order = f"orders.{next_id(shop.state['orders'])}"
    return shop.change(
        goal=f"Remove the {unwanted['name']} from the cart and order the rest to postcode {postcode}, with the "
        f"reference {reference} and the cheapest delivery that takes at most {within} days.",
        reworded=f"Drop the {unwanted['name']} and buy what is left under our reference {reference}. It has to reach "
        f"{postcode} within {within} days; pay no more for that than you must.",
        start_url="/cart",
        steps=[push(f"Remove {unwanted['name']}"), *_check_out(postcode, delivery, enter("Your reference", reference))],
        seen=["Step 2 of 3", "Step 3 of 3"],
        outcomes=[
            {f"cart.{unwanted['id']}": None},
            has(order, lines=lines, postcode=postcode, delivery=delivery, reference=reference, status="Processing")
            | {"cart": {}},
        ],
        may_change=[order],
    )


def reorder_largest_line(rng: Random) -> Task:
    shop = _shop(rng)
    old = rng.choice(where(_latest_orders(shop), status="Delivered"))
    id, quantity = max(old["lines"].items(), key=itemgetter(1))
    order = f"orders.{next_id(shop.state['orders'])}"
    return shop.change(
        goal=f"Order again the product with the largest quantity in order {old['id']}, and nothing else. Use the same "
        "quantity, postcode and delivery as that order.",
        reworded=f"We have run out of whatever we got the most units of in order {old['id']}. Buy just that again: as "
        "many, to the same place, sent the same way.",
        start_url="/",
        steps=[
            follow("Orders"),
            follow(f"Order {old['id']}"),
            *_add_to_cart(shop.state["products"][id], quantity),
            *_check_out(old["postcode"], old["delivery"]),
        ],
        seen=[old["reference"], f"Item number: {id}", "Step 3 of 3"],
        outcomes=[
            has(order, lines={id: quantity}, postcode=old["postcode"], delivery=old["delivery"], status="Processing")
            | {"cart": {}}
        ],
        may_change=[order],
        tags=["frontier"],
    )


def _shop(rng: Random) -> Draw:
    return Draw("shop", shop_records, rng)


def _latest_orders(shop: Draw) -> list[Record]:
    return shop.all("orders")[-PAGE_SIZE:]


def _in_stock(shop: Draw) -> list[Record]:
    return [product for product in shop.all("products") if product["stock"]]


def _search_for(product: Record) -> list[Step]:
    return [enter("Product name", product["name"]), push("Search"), follow(product["name"])]


def _add_to_cart(product: Record, quantity: int) -> list[Step]:
    return [follow(product["name"]), enter("Quantity", quantity), push("Add to cart")]


def _check_out(postcode: str, delivery: str, *optional: Step) -> list[Step]:
    return [
        follow("Check out"),
        enter("Postcode", postcode),
        push("Continue"),
        choose("Delivery", delivery),
        *optional,
        push("Continue"),
        push("Place order"),
    ]
