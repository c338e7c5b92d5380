"""A back office's suppliers, invoices, purchase orders and bank accounts."""

from random import Random

from .kit.records import COMPANIES, Record, State, amounts, code, days, dealt_by_page, ids, table

USER = "ap-clerk"
ACCOUNTS = ["Operating", "Projects", "Reserve"]
COUNTRIES = ["Canada", "Germany", "Ireland", "Japan"]
STATUSES = ["Received", "Approved", "Scheduled"]
TERMS = ["Net 15", "Net 30", "Net 45", "Net 60"]


def password(seed: int) -> str:
    return code(Random(f"password {seed}"), "ledger")


def bank_account(rng: Random) -> str:
    return str(rng.randrange(10**7, 10**8))


def office_records(seed: int) -> State:
    rng = Random(seed)
    accounts = [
        {"id": name, "balance": balance}
        for name, balance in zip(ACCOUNTS, amounts(rng, 3, 20_000, 90_000), strict=True)
    ]
    suppliers = [
        {
            "id": id,
            "name": name,
            "country": rng.choice(COUNTRIES),
            "bank_account": bank_account(rng),
            "terms": rng.choice(TERMS),
        }
        for id, name in zip(ids(rng, 8), COMPANIES, strict=True)
    ]
    # Every delivery fell short, so the amount to approve can't be read off the invoice.
    purchases = [
        {"id": id, "ordered": ordered, "delivered": round(ordered * rng.uniform(0.6, 0.95), 2)}
        for id, ordered in zip(ids(rng, 40), amounts(rng, 40, 100, 1000), strict=True)
    ]
    return {
        "accounts": table(accounts),
        "suppliers": table(suppliers),
        "purchases": table(purchases),
        "invoices": table(_invoices(rng, suppliers, purchases)),
    }


def _invoices(rng: Random, suppliers: list[Record], purchases: list[Record]) -> list[Record]:
    statuses = dealt_by_page(rng, [*STATUSES, "Approved"], 5)  # The approved ones fill three pages.
    return [
        {
            "id": id,
            "supplier": rng.choice(suppliers)["id"],
            "purchase": purchase["id"],
            "amount": purchase["ordered"],
            "due": due,
            "status": status,
            "payment_reference": code(rng, "REF"),
            "approved_amount": None if status == "Received" else purchase["delivered"],
            "paid_from": ACCOUNTS[0] if status == "Scheduled" else None,
            "payment_date": due if status == "Scheduled" else None,
        }
        for id, due, status, purchase in zip(ids(rng, 40), days(rng, 40), statuses, purchases, strict=True)
    ]
