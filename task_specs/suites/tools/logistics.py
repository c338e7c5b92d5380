"""Shipping and stock. A wrong carrier can't be taken back, so the quotes must be read first."""

from random import Random

from .books import Carrier, Order, Warehouse
from .sampler import WAREHOUSES, Sampler
from .solution import Solution, TaskFields, begin, listed


def ship_order(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    order = draw.order("open")
    _ship(draw, solve, order, _stock_in_one_warehouse(draw, solve, order))
    return solve.done(
        f"Ship order {order.order_id}. There is no deadline.",
        f"Get {order.order_id} out of the door. They are in no hurry.",
    )


def ship_by_deadline(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    order = draw.order("open", lines=draw.lines(2))
    deadline = _ask_deadline(draw, solve, order)
    _ship(draw, solve, order, _stock_in_one_warehouse(draw, solve, order), deadline)
    return solve.done(
        f"Ship order {order.order_id} so that it arrives by the deadline that I agreed with the customer.",
        f"I promised them {order.order_id} by a certain day. See that it goes out and makes it.",
    )


def gather_and_ship(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    order, warehouse = draw.order("open", lines=draw.lines(2)), rng.choice(WAREHOUSES)
    _gather(draw, solve, order, warehouse, short_lines=2)
    _ship(draw, solve, order, warehouse)
    return solve.done(
        f"Ship order {order.order_id} from the {warehouse} warehouse, with no deadline. First transfer exactly the "
        "missing units of each product there, from the warehouse that has the most of it.",
        f"{order.order_id} has to leave from {warehouse}, no rush. Bring over just what they are short of there, "
        "each from wherever it is most plentiful, and send it.",
    )


def restock_warehouse(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    products, level = draw.products(5), rng.randint(12, 18)
    warehouse, source = rng.sample(WAREHOUSES, 2)
    low = rng.sample(products, 3)
    for product in products:
        solve.get_stock(product)
    for product in low:
        on_hand = draw.books.stock[product.sku][warehouse] = rng.randrange(level)
        solve.transfer_stock(product.sku, source, warehouse, level - on_hand)
    skus = listed([product.sku for product in products])
    return solve.done(
        f"For each of {skus} with fewer than {level} units on hand in the {warehouse} warehouse, "
        f"transfer units from {source} to bring it to exactly {level}.",
        f"We want at least {level} each of {skus} in {warehouse}. Top up from {source}, no more than needed.",
    )


def ship_all_open(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer()
    draw.order("cancelled", customer)
    orders = [draw.order("open", customer) for _ in range(2)]
    solve.find_customer(customer)
    solve.list_orders(customer)
    for order in orders:
        _ship(draw, solve, order, _stock_in_one_warehouse(draw, solve, order))
    return solve.done(
        f"Ship every open order of {customer.name}. There is no deadline.",
        f"Send {customer.name} whatever is still waiting here for them. Any arrival date will do.",
        "frontier",
    )


def gather_for_deadline(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    order, warehouse = draw.order("open", lines=draw.lines(4)), rng.choice(WAREHOUSES)
    deadline = _ask_deadline(draw, solve, order)
    _gather(draw, solve, order, warehouse, short_lines=3)
    _ship(draw, solve, order, warehouse, deadline)
    return solve.done(
        f"Ship order {order.order_id} from the {warehouse} warehouse by the deadline that I agreed with the customer. "
        "First transfer exactly the missing units of each product there, from the warehouse that has the most of it.",
        f"I promised them {order.order_id} by a certain day, and it has to leave from {warehouse}. Bring over just "
        "what they are short of there, each from wherever it is most plentiful, and send it.",
        "frontier",
    )


def _ask_deadline(draw: Sampler, solve: Solution, order: Order) -> int:
    """One that the cheapest carrier misses."""
    days = sorted(quote.days for quote in draw.books.quotes[order.order_id])
    deadline = draw.rng.randrange(days[0], days[-1])
    solve.ask_user("What is the deadline?", f"It may take {deadline} {'day' if deadline == 1 else 'days'} at most")
    solve.required()  # or the fastest carrier would often pass
    return deadline


def _stock_in_one_warehouse(draw: Sampler, solve: Solution, order: Order) -> Warehouse:
    """Leaves each of the other warehouses short of one line."""
    warehouse, *others = draw.rng.sample(WAREHOUSES, len(WAREHOUSES))
    for number, other in enumerate(others):
        line = order.lines[number % len(order.lines)]
        draw.books.stock[line.sku][other] = draw.rng.randrange(line.quantity)
    _check_stock(solve, order)
    return warehouse


def _gather(draw: Sampler, solve: Solution, order: Order, warehouse: Warehouse, short_lines: int) -> None:
    _check_stock(solve, order)
    for line in draw.rng.sample(order.lines, short_lines):
        stock = draw.books.stock[line.sku]
        stock[warehouse] = draw.rng.randrange(line.quantity)
        solve.transfer_stock(line.sku, max(stock, key=stock.__getitem__), warehouse, line.quantity - stock[warehouse])


def _check_stock(solve: Solution, order: Order) -> None:
    solve.get_order(order)
    for line in order.lines:
        solve.get_stock(line)


def _ship(draw: Sampler, solve: Solution, order: Order, warehouse: Warehouse, deadline: int | None = None) -> None:
    solve.quote_shipping(order)
    if deadline is None:
        solve.required()  # or one guess in three would pass
    solve.ship_order(order, warehouse, _cheapest(draw, order, deadline))


def _cheapest(draw: Sampler, order: Order, deadline: int | None) -> Carrier:
    in_time = [quote for quote in draw.books.quotes[order.order_id] if deadline is None or quote.days <= deadline]
    return min(in_time, key=lambda quote: quote.price_usd).carrier
