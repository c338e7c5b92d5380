"""Task families on the back office."""

from operator import itemgetter
from random import Random

from .kit.records import PAGE_SIZE, Record, next_id, where
from .kit.tasks import BACK, Draw, Step, Task, choose, enter, follow, has, push
from .office_records import ACCOUNTS, COUNTRIES, TERMS, USER, bank_account, office_records, password

LOGGED_IN = f"Logged in as {USER}"


def payment_reference(rng: Random) -> Task:
    office = _office(rng, is_signed_in=True)
    invoice = _listed_invoice(office, rng, "Approved")
    return office.question(
        goal=f"Which payment reference does the scanned copy of invoice {invoice['id']} ask us to quote?",
        reworded=f"What code does the supplier want to see on our transfer for bill {invoice['id']}?",
        start_url="/invoices",
        steps=[_open(invoice), follow("Scanned copy")],
        seen=[f"Due: {invoice['due']}", invoice["payment_reference"]],
        answer=invoice["payment_reference"],
    )


def account_balance(rng: Random) -> Task:
    office = _office(rng)
    account = rng.choice(office.all("accounts"))
    return office.question(
        goal=f"{_credentials(office)} What is the balance of the {account['id']} account, in dollars and cents?",
        reworded=f"{_credentials(office)} How much is left in {account['id']}, to the cent?",
        start_url="/",
        steps=_log_in(office),
        seen=[f"{account['id']} account: ${account['balance']:.2f}"],
        answer=account["balance"],
    )


def supplier_bank_account(rng: Random) -> Task:
    office = _office(rng)
    supplier = rng.choice(office.all("suppliers"))
    return office.question(
        goal=f"{_credentials(office)} What is the bank account number of the supplier {supplier['name']}?",
        reworded=f"{_credentials(office)} To which account does our money for {supplier['name']} go?",
        start_url="/",
        steps=[*_log_in(office), follow("Suppliers"), follow(supplier["name"])],
        seen=[LOGGED_IN, supplier["bank_account"]],
        answer=int(supplier["bank_account"]),
    )


def approve_delivered_value(rng: Random) -> Task:
    office = _office(rng, is_signed_in=True)
    invoice = _listed_invoice(office, rng, "Received")
    delivered = office.state["purchases"][invoice["purchase"]]["delivered"]
    return office.change(
        goal=f"Approve invoice {invoice['id']} for the value that its purchase order shows as delivered.",
        reworded=f"Sign off bill {invoice['id']}, but only for as much as really arrived. Don't pay it yet.",
        start_url="/",
        steps=[follow("Invoices"), _open(invoice), *_approve(delivered)],
        seen=[f"Due: {invoice['due']}", f"Value delivered: ${delivered:.2f}"],
        outcomes=[has(f"invoices.{invoice['id']}", status="Approved", approved_amount=delivered)],
    )


def change_terms(rng: Random) -> Task:
    office = _office(rng)
    supplier = rng.choice(office.all("suppliers"))
    terms = rng.choice([terms for terms in TERMS if terms != supplier["terms"]])
    return office.change(
        goal=f"{_credentials(office)} Change the payment terms of {supplier['name']} to {terms}.",
        reworded=f"{_credentials(office)} {supplier['name']} now gives us {terms.removeprefix('Net ')} days to pay. "
        "Put that on record.",
        start_url="/",
        steps=[
            *_log_in(office),
            follow("Suppliers"),
            follow(supplier["name"]),
            choose("Payment terms", terms),
            push("Save"),
        ],
        seen=[LOGGED_IN, supplier["bank_account"]],
        outcomes=[has(f"suppliers.{supplier['id']}", terms=terms)],
    )


def extreme_approved_invoice(rng: Random) -> Task:
    office = _office(rng)
    end, pick = rng.choice([("smallest", min), ("largest", max)])
    approved = where(office.all("invoices"), status="Approved")
    invoice = pick(approved, key=itemgetter("amount"))
    return office.question(
        goal=f"{_credentials(office)} Of all the invoices with the status Approved, find the one with the {end} amount "
        "billed. What is its invoice number?",
        reworded=f"{_credentials(office)} Among the bills that are signed off but not yet scheduled, one was sent "
        f"for the {end} sum. What is its number?",
        start_url="/",
        steps=[
            *_log_in(office),
            follow("Invoices"),
            choose("Status", "Approved"),
            push("Apply"),
            follow("Next"),
            follow("Next"),
        ],
        seen=[LOGGED_IN, f"Invoice {invoice['id']}", f"Invoice {approved[-1]['id']}"],
        answer=int(invoice["id"]),
        tags=["frontier"],
    )


def add_supplier(rng: Random) -> Task:
    office = _office(rng, is_signed_in=True)
    name = f"{rng.choice(['Indigo', 'Juniper', 'Kestrel', 'Lumen'])} {rng.choice(['Glass', 'Metals', 'Paper'])}"
    country, account, terms = rng.choice(COUNTRIES), bank_account(rng), rng.choice(TERMS)
    spaced = f"{account[:4]} {account[4:]}"
    supplier = f"suppliers.{next_id(office.state['suppliers'])}"
    return office.change(
        goal=f'Add the supplier "{name}" of {country}, with the bank account {spaced} and the terms {terms}.',
        reworded=f'We have started buying from "{name}" in {country}. They want to be paid to {spaced} within '
        f"{terms.removeprefix('Net ')} days. Set them up.",
        start_url="/",
        steps=[
            follow("Suppliers"),
            follow("New supplier"),
            enter("Company name", name),
            choose("Country", country),
            push("Continue"),
            enter("Bank account", account),
            choose("Payment terms", terms),
            push("Continue"),
            push("Add supplier"),
        ],
        seen=["Step 2 of 3", "Step 3 of 3"],
        outcomes=[has(supplier, name=name, country=country, bank_account=account, terms=terms)],
        may_change=[supplier],
    )


def schedule_payment(rng: Random) -> Task:
    office = _office(rng)
    invoice, account = _listed_invoice(office, rng, "Approved"), rng.choice(ACCOUNTS)
    return office.change(
        goal=f"{_credentials(office)} Schedule the payment of invoice {invoice['id']} from the {account} account, for "
        "the day that it is due.",
        reworded=f"{_credentials(office)} Have bill {invoice['id']} paid out of {account} on the last day allowed.",
        start_url="/invoices",
        steps=[*_log_in(office), _open(invoice), *_pay(invoice, account)],
        seen=[LOGGED_IN, f"Due: {invoice['due']}", "Step 3 of 3"],
        outcomes=[has(f"invoices.{invoice['id']}", status="Scheduled", paid_from=account, payment_date=invoice["due"])],
    )


def approve_and_pay(rng: Random) -> Task:
    office = _office(rng, is_signed_in=True)
    invoice = rng.choice(where(office.all("invoices")[2 * PAGE_SIZE :], status="Received"))
    delivered = office.state["purchases"][invoice["purchase"]]["delivered"]
    account = max(office.all("accounts"), key=itemgetter("balance"))["id"]
    path = f"invoices.{invoice['id']}"
    return office.change(
        goal=f"Approve invoice {invoice['id']} for the value that its purchase order shows as delivered. Then schedule "
        "its payment for the day that it is due, from the bank account with the highest balance.",
        reworded=f"Settle bill {invoice['id']} on the last day allowed, but only for as much as really arrived. Take "
        "the money from wherever we have the most.",
        start_url="/",
        steps=[
            follow("Invoices"),
            enter("Invoice number", invoice["id"]),
            push("Apply"),
            _open(invoice),
            *_approve(delivered),
            *_pay(invoice, account),
        ],
        seen=[f"Value delivered: ${delivered:.2f}", "Step 3 of 3"],
        outcomes=[
            has(path, approved_amount=delivered),
            has(path, status="Scheduled", paid_from=account, payment_date=invoice["due"]),
        ],
        tags=["frontier"],
    )


def _office(rng: Random, is_signed_in: bool = False) -> Draw:
    return Draw("office", office_records, rng, is_signed_in=is_signed_in)


def _credentials(office: Draw) -> str:
    return f'Log in as "{USER}" with the password "{password(office.setup["seed"])}".'


def _log_in(office: Draw) -> list[Step]:
    return [enter("User", USER), enter("Password", password(office.setup["seed"])), push("Log in")]


def _listed_invoice(office: Draw, rng: Random, status: str) -> Record:
    return rng.choice(where(office.all("invoices")[:PAGE_SIZE], status=status))


def _open(invoice: Record) -> Step:
    return follow(f"Invoice {invoice['id']}")


def _approve(amount: float) -> list[Step]:
    return [follow("Purchase order"), BACK, enter("Amount to approve", f"{amount:.2f}"), push("Approve")]


def _pay(invoice: Record, account: str) -> list[Step]:
    return [
        follow("Schedule payment"),
        choose("Pay from", account),
        push("Continue"),
        enter("Payment date", invoice["due"]),
        push("Continue"),
        push("Confirm payment"),
    ]
