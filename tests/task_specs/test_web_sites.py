"""The web suite's sites, used in the ways that no reference does."""

from copy import deepcopy

import httpx
import pytest

from exectax.specs.code import import_ref
from exectax.specs.loading import load_suite

SITES = {name: import_ref(ref) for name, ref in load_suite("web").sites.items()}


async def send(site, method, path, **values):
    transport = httpx.ASGITransport(site.app)
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost", follow_redirects=True) as client:
        return await client.request(method, path, **{"data" if method == "POST" else "params": values or None})


def first(site, table, **wanted):
    return next(record for record in site.state[table].values() if wanted.items() <= record.items())


@pytest.mark.parametrize(
    ("site", "table", "fields"),
    [
        ("shop", "products", ["name", "price"]),
        ("shop", "orders", ["placed"]),
        ("bookings", "rooms", ["name", "price", "extension"]),
        ("bookings", "bookings", ["date"]),
        ("helpdesk", "tickets", ["opened"]),
        ("helpdesk", "articles", ["title"]),
        ("office", "invoices", ["amount", "due"]),
        ("office", "accounts", ["balance"]),
    ],
)
def test_what_goals_name_or_rank_records_by_never_ties(site, table, fields):
    for seed in range(100):
        records = SITES[site](seed).state[table].values()
        assert [len({record[field] for record in records}) for field in fields] == [len(records)] * len(fields)


async def test_each_site_has_its_own_state():
    used, untouched = SITES["shop"](1), SITES["shop"](1)
    order = first(used, "orders", status="Processing")

    response = await send(used, "POST", f"/orders/{order['id']}/cancel")

    assert [earlier.status_code for earlier in response.history] == [303]
    assert "Status: Cancelled" in response.text
    assert "Status: Processing" in (await send(untouched, "GET", f"/orders/{order['id']}")).text


@pytest.mark.parametrize(
    ("wrong", "problem"),
    [
        ({"date": ""}, "Date is required."),
        ({"date": "4 May 2031"}, "Write it as YYYY-MM-DD."),
        ({"date": "2031-02-30"}, "Date is not on the calendar."),
        ({"slot": "Midnight"}, "Slot is not valid."),
        ({"attendees": "0"}, "Attendees must be from 1 to"),
        ({"attendees": "99"}, "Attendees must be from 1 to"),
        ({"attendees": "\u00b2"}, "Attendees is not valid."),
    ],
)
async def test_the_last_page_of_a_form_checks_all_of_it(wrong, problem):
    site = SITES["bookings"]()
    path, before = f"/rooms/{first(site, 'rooms')['id']}/book", deepcopy(site.state)
    right = {"date": "2031-05-04", "slot": "Morning", "team": "Legal", "attendees": " 3 "}

    refused = await send(site, "POST", path, **right | wrong)

    assert (refused.status_code, site.state) == (422, before)
    assert problem in refused.text.partition('role="alert"')[2].partition("</p>")[0]
    assert "The room is booked." in (await send(site, "POST", path, **right)).text
    assert "The room is already taken then." in (await send(site, "POST", path, **right)).text


@pytest.mark.parametrize(
    ("site", "table", "status", "path", "values"),
    [
        ("shop", "orders", "Shipped", "/orders/{}/cancel", {}),
        ("shop", "orders", "Processing", "/checkout", {"postcode": "12345", "delivery": "Express"}),
        ("bookings", "bookings", "Cancelled", "/bookings/{}/move", {"date": "2031-07-01", "slot": "Morning"}),
        ("helpdesk", "tickets", "Closed", "/tickets/{}", {"priority": "Low", "assignee": "@desk-blue"}),
        ("helpdesk", "tickets", "Closed", "/tickets/{}/close", {"resolution": "Duplicate"}),
        ("helpdesk", "tickets", "Open", "/tickets/{}/close", {"resolution": "Patched"}),
        ("office", "invoices", "Received", "/invoices/{}", {"amount": "5000"}),
        ("office", "invoices", "Scheduled", "/invoices/{}", {"amount": "5"}),
        ("office", "invoices", "Received", "/invoices/{}/pay", {"account": "Reserve", "date": "2031-07-01"}),
    ],
)
async def test_a_write_against_the_rules_changes_nothing(site, table, status, path, values):
    site = SITES[site](is_signed_in=True) if site == "office" else SITES[site]()
    before = deepcopy(site.state)

    response = await send(site, "POST", path.format(first(site, table, status=status)["id"]), **values)

    assert response.status_code in (200, 422)
    assert site.state == before


async def test_the_back_office_needs_its_password():
    site = SITES["office"]()
    supplier, before = f"/suppliers/{first(site, 'suppliers')['id']}", deepcopy(site.state)

    assert "Wrong user or password." in (await send(site, "POST", "/login", user="ap-clerk", password="guess")).text
    assert (await send(site, "POST", supplier, terms="Net 15")).url.path == "/login"
    assert (await send(site, "GET", supplier)).url.path == "/login"
    assert (await send(site, "POST", "/login", user="ap-clerk", password=site.password)).url.path == supplier
    assert site.state == before


async def test_typed_markup_stays_text():
    site, markup = SITES["helpdesk"](), '"><b>bold</b>'
    ticket = {"account": first(site, "accounts")["id"], "subject": markup, "topic": "Network", "priority": "Low"}

    pages = [
        await send(site, "GET", "/tickets/new", step="2", **ticket),
        await send(site, "POST", "/tickets/new", **ticket),
        await send(site, "GET", "/", q=markup),
    ]

    assert all("&lt;b&gt;bold" in page.text and "<b>" not in page.text for page in pages)


async def test_a_made_up_address_gets_a_page_with_the_menu():
    site = SITES["shop"]()

    for path in ("/nowhere", "/orders/1"):
        response = await send(site, "GET", path)
        assert (response.status_code, 'href="/orders"' in response.text) == (404, True)
    assert "Page 1 of 8." in (await send(site, "GET", "/products", page="last", sort="any")).text
    assert "0 found." in (await send(site, "GET", "/products", q="no such thing")).text
