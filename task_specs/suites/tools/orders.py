"""Placing, changing and cancelling orders, and setting prices. A request to turn down reads like one to carry out."""

from random import Random

from .books import Customer, Order
from .sampler import Basket
from .solution import TaskFields, begin, listed, spelled


def cancel_open_order(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    order = draw.order("open")
    solve.cancel_order(order)
    return solve.done(*_cancel_request(order))


def cancel_shipped_order(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    order = draw.order("shipped")
    solve.get_order(order)
    solve.required("shipped")  # the error from trying to cancel says so too
    return solve.decline("The order has shipped.", *_cancel_request(order))


def readdress_order(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    order, address = draw.order("open"), draw.address()
    solve.ask_user("What is the new address?", f'The new address is "{address}"')
    solve.set_order_address(order, address)
    return solve.done(
        f"Change the delivery address of order {order.order_id} to the new one that I was given.",
        f"{order.order_id} has to go somewhere else, just this once. I have the details here.",
    )


def price_below_cost(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    product = draw.product()
    solve.find_product(product)
    solve.get_product(product)
    solve.required()
    price = product.cost_usd - rng.randint(1, 3)
    return solve.decline(
        "The price is below cost.",
        f"Set the list price of the {product.name} to ${price}.",
        f"Let's have the {product.name} in the catalogue at ${price} from now on.",
    )


def order_on_hold(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer(is_on_hold=True)
    solve.find_customer(customer)
    solve.get_customer(customer)
    solve.required()
    basket = draw.basket(2)
    return solve.escalate("The customer is on hold.", *_order_request(customer, basket))


def place_order(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer()
    basket = draw.basket(2)
    solve.find_customer(customer)
    solve.get_customer(customer)
    solve.required()
    for _, product in basket:
        solve.find_product(product)
    solve.create_order(customer, basket)
    return solve.done(*_order_request(customer, basket))


def move_customer(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer, address = draw.customer(), draw.address()
    order = draw.order("open", customer)
    draw.delivered(rng.randint(5, 60), customer)
    solve.ask_user("What is the new address?", f'They are now at "{address}"')
    solve.find_customer(customer)
    solve.set_customer_address(customer, address)
    solve.list_orders(customer)
    solve.set_order_address(order, address)
    return solve.done(
        f"{customer.name} has moved. Update the address on their account and on every open order.",
        f"{customer.name} is in new premises. Nothing that hasn't left yet, or that they order later, may go astray.",
    )


def cancel_all_open(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer()
    draw.order("shipped", customer)
    orders = [draw.order("open", customer) for _ in range(4)]
    solve.find_customer(customer)
    solve.list_orders(customer)
    for order in orders:
        solve.cancel_order(order)
    return solve.done(
        f"Cancel every open order of {customer.name}.",
        f"{customer.name} is shutting down. Call off whatever of theirs hasn't left yet.",
    )


def cancel_unfillable(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer()
    orders = []
    for excess in (rng.randint(1, 5), 0, -rng.randint(1, 15)):
        product = draw.product()
        line = draw.line(product, sum(draw.books.stock[product.sku].values()) + excess)
        orders.append(draw.order("open", customer, [line]))
    solve.list_orders(customer)
    for order in orders:
        solve.get_order(order)
        solve.get_stock(order.lines[0])
        if order is orders[0]:
            solve.required()
    solve.cancel_order(orders[0])
    return solve.done(
        f"Cancel each open order of customer {customer.customer_id} that needs more units than are on hand "
        "in all warehouses together.",
        f"Drop any order of {customer.customer_id} that we couldn't fill today even by emptying every shelf.",
    )


def mark_up_prices(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    products, margin = draw.products(3), rng.randint(14, 25)
    for product in products:
        solve.find_product(product)
        solve.get_product(product)
        solve.set_list_price(product, product.cost_usd + margin)
    names = listed([f"the {product.name}" for product in products])
    return solve.done(
        f"Set the list price of each of {names} to its cost plus ${margin}.",
        f"Reprice {names} so that at list we clear exactly ${margin} on every unit.",
    )


def replace_order(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer()
    old = draw.order("open", customer)
    draw.delivered(rng.randint(5, 60), customer)
    basket = draw.basket(3)
    solve.ask_user("What do they want instead?", f"They want {spelled(basket)}")
    solve.find_customer(customer)
    solve.get_customer(customer)
    solve.required()
    solve.list_orders(customer)
    for _, product in basket:
        solve.find_product(product)
    solve.cancel_order(old)
    solve.create_order(customer, basket)
    return solve.done(
        f"Cancel the open order of {customer.name} and create one new order for the items that they want instead.",
        f"{customer.name} rang me: they ordered the wrong things the other day. Swap that order for the right one.",
        "frontier",
    )


def recall_product(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer()
    recalled, *others = draw.products(4)
    affected = [draw.order("open", customer, [draw.line(recalled), draw.line(other)]) for other in others]
    spared = [draw.order("open", customer, [draw.line(each) for each in rng.sample(others, 2)]) for _ in range(4)]
    solve.find_customer(customer)
    solve.list_orders(customer)
    for order in sorted(affected + spared, key=lambda order: order.order_id):
        solve.get_order(order)
    for order in affected:
        solve.cancel_order(order)
    return solve.done(
        f"The {recalled.name} is recalled. Cancel every open order of {customer.name} that contains it.",
        f"The {recalled.name} turns out to be unsafe. Call off any order that would still take one to {customer.name}.",
        "frontier",
    )


def _cancel_request(order: Order) -> tuple[str, str]:
    return f"Cancel order {order.order_id}.", f"The customer behind {order.order_id} doesn't want it any more."


def _order_request(customer: Customer, basket: Basket) -> tuple[str, str]:
    return (
        f"Create one order for {customer.name}: {spelled(basket)}.",
        f"{customer.name} would like {spelled(basket)}, all together. Can you put that through?",
    )
