"""Questions. Each has a look-alike tool or field that gives a plausible wrong answer."""

from random import Random

from .sampler import WAREHOUSES
from .solution import TaskFields, begin, listed, spelled


def units_in_stock(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    product, warehouse = draw.product(), rng.choice(WAREHOUSES)
    solve.get_stock(product)
    return solve.answer(
        draw.books.stock[product.sku][warehouse],
        f"How many units of {product.sku} are on hand in the {warehouse} warehouse?",
        f"{product.sku}, {warehouse}: how many could we pick off the shelf right now?",
    )


def contract_price(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer, product = draw.customer(), draw.product()
    price = draw.contract_price(customer, product)
    solve.find_customer(customer)
    solve.find_product(product)
    solve.get_customer_price(customer, product)
    return solve.answer(
        price,
        f"What unit price in dollars does {customer.name} pay for the {product.name}?",
        f"{customer.name} is asking about the {product.name}. What would one set them back?",
    )


def latest_tracking_code(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer()
    latest = draw.order("shipped", customer)
    for days_ago in rng.sample(range(1, 60), 3):
        draw.delivered(days_ago, customer)
    solve.find_customer(customer)
    solve.list_orders(customer)
    solve.get_order(latest)
    solve.get_shipment(latest)
    return solve.answer(
        draw.shipment(latest).tracking_code,
        f"What is the tracking code of the most recent order of {customer.name}?",
        f"{customer.name} wants to follow the last thing they bought on the carrier's site. What code do they type?",
    )


def order_weight(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    order = draw.order("open", lines=draw.lines(5))
    solve.get_order(order)
    for line in order.lines:
        solve.get_product(line)
    return solve.answer(
        sum(line.quantity * draw.books.products[line.sku].weight_g for line in order.lines),
        f"What is the total weight in grams of all the units in order {order.order_id}?",
        f"How heavy is {order.order_id} going to be, packaging aside? In grams, please.",
    )


def lifetime_spend(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer()
    draw.order("cancelled", customer)
    orders = [draw.delivered(days_ago, customer) for days_ago in rng.sample(range(1, 90), 3)]
    orders += [draw.order("archived", customer) for _ in range(2)]
    solve.find_customer(customer)
    solve.list_orders(customer)
    for order in orders:
        solve.get_order(order)
    return solve.answer(
        sum(order.total_usd for order in orders),
        f"What is the total in dollars of all orders of {customer.name}, archived ones included, cancelled ones not?",
        f"How much has {customer.name} spent with us since day one? What they called off doesn't count.",
    )


def basket_price(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer()
    basket = draw.basket(3)
    total = sum(quantity * draw.contract_price(customer, product) for quantity, product in basket)
    solve.find_customer(customer)
    for _, product in basket:
        solve.find_product(product)
        solve.get_customer_price(customer, product)
    wanted = spelled(basket)
    return solve.answer(
        total,
        f"How many dollars would {customer.name} pay in total for {wanted}, without shipping? Do not place an order.",
        f"{customer.name} is only toying with the idea of {wanted}. What would the goods come to?",
    )


def stock_value(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    products, warehouse = draw.products(5), rng.choice(WAREHOUSES)
    for product in products:
        solve.get_stock(product)
        solve.get_product(product)
    skus = listed([product.sku for product in products])
    return solve.answer(
        sum(draw.books.stock[product.sku][warehouse] * product.cost_usd for product in products),
        f"What is the total value in dollars, at cost, of the units of {skus} on hand in the {warehouse} warehouse?",
        f"Accounts want one figure: what did the {skus} now sitting in {warehouse} cost us altogether?",
        "frontier",
    )
