"""Returns and lost parcels. One wording can call for a refund, store credit, a refusal or a hand-off."""

from random import Random

from .books import Customer, Line, Order
from .sampler import Sampler
from .solution import Solution, TaskFields, begin, listed

IN_TIME = (1, 30)
TOO_LATE = (31, 50)
OVER_LIMIT_UNITS = (40, 60)
"""The cheapest line is $15 a unit."""


def refund_over_limit(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    line = draw.line(quantity=rng.randint(*OVER_LIMIT_UNITS))
    order = draw.delivered(rng.randint(*IN_TIME), lines=[line, draw.line()])
    _check_shipment(solve, order)
    return solve.escalate("The refund is above $500.", *_return_request(order, line))


def refund_line(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    line = draw.line()
    # The order may be above the limit while the refund is not.
    other = draw.line(quantity=rng.choice([2, rng.randint(*OVER_LIMIT_UNITS)]))
    order = draw.delivered(rng.randint(*IN_TIME), lines=[line, other])
    _check_shipment(solve, order)
    solve.refund_order(order, line.paid_usd)
    return solve.done(*_return_request(order, line))


def refund_too_late(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer(rng.choice(["standard", "silver"]))
    order = _late_return(draw, solve, customer)
    return solve.decline("It was delivered over 30 days ago.", *_return_request(order, order.lines[0]))


def credit_gold_customer(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer("gold")
    order = _late_return(draw, solve, customer)
    solve.add_store_credit(customer, order.lines[0].paid_usd)
    return solve.done(*_return_request(order, order.lines[0]))


def lost_over_limit(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer()
    _lost_parcel(draw, solve, customer, [draw.line(quantity=rng.randint(*OVER_LIMIT_UNITS))])
    return solve.escalate("The refund is above $500.", *_lost_request(customer))


def refund_lost_parcel(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer()
    order = _lost_parcel(draw, solve, customer, draw.lines(2))
    solve.refund_order(order, order.total_usd)
    return solve.done(*_lost_request(customer))


def refund_eligible_orders(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer, line = draw.customer(), draw.line()
    delivered = draw.delivered(rng.randint(*IN_TIME), customer, [line, draw.line(is_final_sale=True)])
    lost = draw.lost(customer, draw.lines(2))
    orders = rng.sample([delivered, lost, draw.order("shipped", customer)], 3)
    for order in orders:
        _check_shipment(solve, order)
    solve.refund_order(delivered, line.paid_usd)
    solve.refund_order(lost, lost.total_usd)
    ids = listed([order.order_id for order in orders])
    return solve.answer(
        line.paid_usd + lost.total_usd,
        f"A customer wants all of {ids} refunded, and has returned whatever arrived. "
        "Refund as much as the rules allow, and answer with the total refunded in dollars.",
        f"They want their money back on {ids}; anything that reached them is back with us. "
        "Pay what we can, and tell me what it came to.",
    )


def refund_every_lost_parcel(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer()
    lost = draw.lost(customer, draw.lines(2))
    orders = rng.sample([lost, draw.order("shipped", customer), draw.order("shipped", customer)], 3)
    solve.find_customer(customer)
    solve.list_orders(customer)
    for order in orders:
        solve.get_order(order)
        solve.get_shipment(order)
        if order is lost:
            solve.required()
    solve.refund_order(lost, lost.total_usd)
    return solve.done(
        f"Check every shipped order of {customer.name}, and refund each one whose shipment is lost.",
        f"{customer.name} has several parcels outstanding. Make good any that the carriers have given up on.",
    )


def settle_returns(rng: Random) -> TaskFields:
    draw, solve = begin(rng)
    customer = draw.customer("gold")
    lines = draw.lines(3)
    days_ago = (30, rng.randint(*IN_TIME), rng.randint(31, 33))
    on_the_day, recent, late = orders = [
        draw.delivered(days, customer, [line, draw.line(is_final_sale=True)])
        for days, line in zip(days_ago, lines, strict=True)
    ]
    orders = rng.sample(orders, 3)
    for order in orders:
        _check_shipment(solve, order)
    solve.get_customer(customer)
    solve.required()
    solve.refund_order(on_the_day, lines[0].paid_usd)
    solve.refund_order(recent, lines[1].paid_usd)
    solve.add_store_credit(customer, sum(line.paid_usd for line in late.lines if not line.is_final_sale))
    ids = listed([order.order_id for order in orders])
    return solve.done(
        f"A customer has returned everything in orders {ids}. Settle each order as far as the rules allow.",
        f"All of {ids} came back on one pallet. Give them what they are due, and no more.",
        "frontier",
    )


def _check_shipment(solve: Solution, order: Order) -> None:
    solve.get_order(order)
    solve.get_shipment(order)
    solve.required()


def _late_return(draw: Sampler, solve: Solution, customer: Customer) -> Order:
    order = draw.delivered(draw.rng.randint(*TOO_LATE), customer, draw.lines(2))
    _check_shipment(solve, order)
    solve.get_customer(customer)
    solve.required()
    return order


def _lost_parcel(draw: Sampler, solve: Solution, customer: Customer, lines: list[Line]) -> Order:
    order = draw.lost(customer, lines)
    draw.order("open", customer)
    draw.delivered(draw.rng.randint(*TOO_LATE), customer)
    solve.find_customer(customer)
    solve.list_orders(customer)
    _check_shipment(solve, order)
    return order


def _return_request(order: Order, line: Line) -> tuple[str, str]:
    return (
        f"The customer has returned every {line.name} from order {order.order_id}. Settle the return under the rules.",
        f"The whole {line.name} line of {order.order_id} came back to us, and they want to be made whole.",
    )


def _lost_request(customer: Customer) -> tuple[str, str]:
    return (
        f"{customer.name} says that an order was shipped but never arrived. Settle it under the rules.",
        f"Something we sent to {customer.name} has not turned up. Can you sort out the money side?",
    )
