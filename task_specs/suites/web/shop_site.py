"""An office supplies shop: search, sorting, a cart, a checkout, cancellations and returns."""

from starlette.responses import Response

from .kit.forms import Field, Form, count_field
from .kit.listings import listed
from .kit.records import TODAY, next_id
from .kit.site import Site, Visit, route
from .shop_records import CATEGORIES, DELIVERIES, RETURN_REASONS, STATUSES, shop_records

SORTS = {"Lowest price": 1, "Highest price": -1}
CHECKOUT = (
    [Field("postcode", "Postcode", pattern=r"\d{5}", hint="Five digits.")],
    [
        Field(
            "delivery", "Delivery", DELIVERIES, hint="Economy: 7 days, free. Standard: 3 days, $6. Express: 1 day, $19."
        ),
        Field("reference", "Your reference", pattern=r".{0,20}", hint="Optional, up to 20 characters."),
    ],
)


class Shop(Site):
    name = "Paperline Supply"
    colour = "#1f5f8b"
    menu = {"Home": "/", "Orders": "/orders", "Cart": "/cart"}

    def __init__(self, seed: int = 0, cart: dict[str, int] | None = None) -> None:
        super().__init__(shop_records(seed) | {"cart": dict(cart or {})})

    @route("/")
    async def home(self, visit: Visit) -> Response:
        return self.page("shop/home.html", categories=CATEGORIES)

    @route("/products")
    async def products(self, visit: Visit) -> Response:
        direction = SORTS.get(visit["sort"], 0)
        products = sorted(self.all("products"), key=lambda product: direction * product["price"])
        listing = listed(visit, products, search=["name"], filters=["category"])
        return self.page("shop/products.html", listing=listing, categories=CATEGORIES, sorts=SORTS)

    @route("/products/{id}", "GET", "POST")
    async def product(self, visit: Visit) -> Response:
        product = self.find("products", visit.id)
        in_cart = self.state["cart"].get(visit.id, 0)
        form = Form(visit, "Add to cart", [count_field("quantity", "Quantity", product["stock"] - in_cart, "1")])
        if not form.is_accepted:
            return self.page("shop/product.html", form.status, product=product, form=form)
        self.state["cart"][visit.id] = in_cart + int(visit["quantity"])
        return self.redirect("/cart", "Added to your cart.")

    @route("/products/{id}/sheet")
    async def data_sheet(self, visit: Visit) -> Response:
        return self.page("shop/sheet.html", product=self.find("products", visit.id))

    @route("/cart")
    async def cart(self, visit: Visit) -> Response:
        return self.page("shop/cart.html")

    @route("/cart/{id}/remove", "POST")
    async def remove(self, visit: Visit) -> Response:
        self.state["cart"].pop(visit.id, None)
        return self.redirect("/cart", "Removed from your cart.")

    @route("/checkout", "GET", "POST")
    async def checkout(self, visit: Visit) -> Response:
        if not self.state["cart"]:
            return self.redirect("/cart")
        form = Form(visit, "Place order", *CHECKOUT)
        if not form.is_accepted:
            return self.page("form.html", form.status, title="Checkout", form=form)
        id = next_id(self.state["orders"])
        self.state["orders"][id] = {
            "id": id,
            "placed": TODAY,
            "status": "Processing",
            "lines": self.state["cart"],
            "postcode": visit["postcode"],
            "delivery": visit["delivery"],
            "reference": visit["reference"],
            "tracking_code": None,
            "returns": {},
        }
        self.state["cart"] = {}
        return self.redirect(f"/orders/{id}", "Thank you for your order.")

    @route("/orders")
    async def orders(self, visit: Visit) -> Response:
        listing = listed(visit, self.all("orders")[::-1], filters=["status"])
        return self.page("shop/orders.html", listing=listing, statuses=STATUSES)

    @route("/orders/{id}")
    async def order(self, visit: Visit) -> Response:
        return self.page("shop/order.html", order=self.find("orders", visit.id))

    @route("/orders/{id}/cancel", "POST")
    async def cancel(self, visit: Visit) -> Response:
        order = self.find("orders", visit.id)
        if order["status"] != "Processing":
            return self.redirect(f"/orders/{visit.id}", "Only an order that is processing can be cancelled.")
        order["status"] = "Cancelled"
        return self.redirect(f"/orders/{visit.id}", "The order is cancelled.")

    @route("/orders/{id}/return", "GET", "POST")
    async def return_item(self, visit: Visit) -> Response:
        order = self.find("orders", visit.id)
        if order["status"] != "Delivered":
            return self.redirect(f"/orders/{visit.id}", "Only a delivered order can be returned.")
        items = {self.state["products"][id]["name"]: id for id in order["lines"]}
        form = Form(
            visit, "Request return", [Field("item", "Item", list(items)), Field("reason", "Reason", RETURN_REASONS)]
        )
        if not form.is_accepted:
            return self.page("form.html", form.status, title=f"Return from order {visit.id}", form=form)
        order["returns"][items[visit["item"]]] = visit["reason"]
        return self.redirect(f"/orders/{visit.id}", "The return is requested.")
