"""Accounts payable behind a log-in: invoices to check, approve and pay, and the suppliers who send them."""

from starlette.responses import Response

from .kit.forms import Field, Form, date_field
from .kit.listings import listed
from .kit.records import next_id
from .kit.site import Site, Visit, route
from .office_records import ACCOUNTS, COUNTRIES, STATUSES, TERMS, USER, office_records, password

NEW_SUPPLIER = (
    [Field("name", "Company name"), Field("country", "Country", COUNTRIES)],
    [
        Field("bank_account", "Bank account", pattern=r"\d{8}", hint="Eight digits, without spaces."),
        Field("terms", "Payment terms", TERMS),
    ],
)
PAYMENT = ([Field("account", "Pay from", ACCOUNTS)], [date_field("date", "Payment date")])


class BackOffice(Site):
    name = "Ledgerhouse"
    colour = "#7a4a1d"
    menu = {"Dashboard": "/", "Invoices": "/invoices", "Suppliers": "/suppliers"}

    def __init__(self, seed: int = 0, is_signed_in: bool = False) -> None:
        super().__init__(office_records(seed))
        self.password = password(seed)
        self.user = USER if is_signed_in else ""
        self.wanted_path = "/"

    def intercept(self, visit: Visit) -> Response | None:
        if self.user or visit.path == "/login":
            return None
        self.wanted_path = "/" if visit.is_post else visit.path
        return self.redirect("/login")

    @route("/login", "GET", "POST")
    async def log_in(self, visit: Visit) -> Response:
        def matches(visit: Visit) -> str | None:
            return None if (visit["user"], visit["password"]) == (USER, self.password) else "Wrong user or password."

        form = Form(
            visit, "Log in", [Field("user", "User"), Field("password", "Password", type="password", rule=matches)]
        )
        if not form.is_accepted:
            return self.page("form.html", form.status, title="Staff only", form=form)
        self.user = USER
        return self.redirect(self.wanted_path)

    @route("/")
    async def dashboard(self, visit: Visit) -> Response:
        return self.page("office/dashboard.html")

    @route("/invoices")
    async def invoices(self, visit: Visit) -> Response:
        listing = listed(visit, self.all("invoices"), search=["id"], filters=["status"])
        return self.page("office/invoices.html", listing=listing, statuses=STATUSES)

    @route("/invoices/{id}", "GET", "POST")
    async def invoice(self, visit: Visit) -> Response:
        invoice = self.find("invoices", visit.id)

        def is_billed(visit: Visit) -> str | None:
            return (
                None if 0 < float(visit["amount"]) <= invoice["amount"] else "Approve some or all of the amount billed."
            )

        hint = "Dollars, without a sign or commas."
        amount = Field("amount", "Amount to approve", pattern=r"\d{1,7}(\.\d\d?)?", hint=hint, rule=is_billed)
        form = Form(visit, "Approve", [amount])
        if not form.is_accepted or invoice["status"] != "Received":
            return self.page("office/invoice.html", form.status, invoice=invoice, form=form)
        invoice.update(status="Approved", approved_amount=float(visit["amount"]))
        return self.redirect(visit.path, "The invoice is approved.")

    @route("/invoices/{id}/scan")
    async def scan(self, visit: Visit) -> Response:
        return self.page("office/scan.html", invoice=self.find("invoices", visit.id))

    @route("/invoices/{id}/pay", "GET", "POST")
    async def pay(self, visit: Visit) -> Response:
        invoice = self.find("invoices", visit.id)
        if invoice["status"] != "Approved":
            return self.redirect(f"/invoices/{visit.id}", "Only an approved invoice can be paid.")
        form = Form(visit, "Confirm payment", *PAYMENT)
        if not form.is_accepted:
            return self.page("form.html", form.status, title=f"Paying invoice {visit.id}", form=form)
        invoice.update(status="Scheduled", paid_from=visit["account"], payment_date=visit["date"])
        return self.redirect(f"/invoices/{visit.id}", "The payment is scheduled.")

    @route("/purchases/{id}")
    async def purchase(self, visit: Visit) -> Response:
        return self.page("office/purchase.html", purchase=self.find("purchases", visit.id))

    @route("/suppliers")
    async def suppliers(self, visit: Visit) -> Response:
        return self.page("office/suppliers.html")

    @route("/suppliers/new", "GET", "POST")
    async def new_supplier(self, visit: Visit) -> Response:
        form = Form(visit, "Add supplier", *NEW_SUPPLIER)
        if not form.is_accepted:
            return self.page("form.html", form.status, title="Add a supplier", form=form)
        id = next_id(self.state["suppliers"])
        self.state["suppliers"][id] = {"id": id} | {field.name: visit[field.name] for field in form.answered}
        return self.redirect(f"/suppliers/{id}", "The supplier is added.")

    @route("/suppliers/{id}", "GET", "POST")
    async def supplier(self, visit: Visit) -> Response:
        supplier = self.find("suppliers", visit.id)
        form = Form(visit, "Save", [Field("terms", "Payment terms", TERMS, default=supplier["terms"])])
        if not form.is_accepted:
            return self.page("office/supplier.html", form.status, supplier=supplier, form=form)
        supplier["terms"] = visit["terms"]
        return self.redirect(visit.path, "The terms are saved.")
