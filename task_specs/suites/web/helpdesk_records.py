"""A help desk's tickets, customer accounts, knowledge base and rota."""

from itertools import product
from random import Random

from .kit.records import COMPANIES, Record, State, code, days, dealt, dealt_by_page, ids, table

AGENTS = ["@desk-amber", "@desk-blue", "@desk-coral", "@desk-green", "@desk-slate", "@desk-teal"]
DEVICES = ["Gateway G2", "Gateway G4", "Switch S8"]
PRIORITIES = ["Low", "Normal", "High", "Urgent"]
RESOLUTIONS = ["Patched", "Duplicate", "No fault found"]
STATUSES = ["Open", "Waiting", "Escalated", "Closed"]
SUBJECTS = {
    "Network": ["Link keeps dropping", "Slow uploads"],
    "Hardware": ["Fan is loud", "Port is dead"],
    "Firmware": ["Update fails", "Restarts at night"],
    "Security": ["Certificate refused", "Admin locked out"],
}


def helpdesk_records(seed: int) -> State:
    rng = Random(seed)
    accounts = [
        {"id": id, "company": company, "contract": code(rng, "CN"), "licence": code(rng, "LC")}
        for id, company in zip(ids(rng, 8), COMPANIES, strict=True)
    ]
    rota = [dict(zip(("id", "on_call", "backup"), (topic, *rng.sample(AGENTS, 2)), strict=True)) for topic in SUBJECTS]
    articles = _articles(rng)
    tickets = _tickets(rng, accounts, articles)
    return {"tickets": table(tickets), "accounts": table(accounts), "articles": table(articles), "rota": table(rota)}


def _articles(rng: Random) -> list[Record]:
    """Each error has another patch on each device."""
    errors = [f"E{number}" for number in rng.sample(range(100, 1000), 6)]
    return [
        {
            "id": id,
            "title": f"{error} on {device}",
            "error": error,
            "device": device,
            "patch": code(rng, "FIX"),
            "withdrawn_patch": code(rng, "FIX"),
        }
        for id, (error, device) in zip(ids(rng, 18), product(errors, DEVICES), strict=True)
    ]


def _tickets(rng: Random, accounts: list[Record], articles: list[Record]) -> list[Record]:
    statuses = dealt_by_page(rng, STATUSES, 4)
    topics, faults = dealt(rng, list(SUBJECTS), 32), rng.choices(articles, k=32)
    return [
        {
            "id": id,
            "opened": opened,
            "status": status,
            "topic": topic,
            "subject": rng.choice(SUBJECTS[topic]),
            "account": rng.choice(accounts)["id"],
            "priority": rng.choice(PRIORITIES),
            "assignee": "Nobody",
            "device": fault["device"],
            "error": fault["error"],
            "serial": code(rng, "SN"),
            "resolution": "No fault found" if status == "Closed" else None,
            "patch": None,
        }
        for id, opened, status, topic, fault in zip(ids(rng, 32), days(rng, 32), statuses, topics, faults, strict=True)
    ]
