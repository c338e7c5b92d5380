"""Task families on the room bookings site."""

from operator import itemgetter
from random import Random

from .bookings_records import BUILDINGS, EQUIPMENT, SLOTS, TEAMS, bookings_records
from .kit.records import PAGE_SIZE, Record, days_after, next_id, where
from .kit.tasks import BACK, Draw, Step, Task, choose, enter, follow, has, push, spoken


def room_extension(rng: Random) -> Task:
    site = _bookings(rng)
    room = rng.choice(site.all("rooms")[:PAGE_SIZE])
    return site.question(
        goal=f"What is the phone extension of the room {room['name']}?",
        reworded=f"What do I dial to reach whoever is in {room['name']}?",
        start_url="/",
        steps=[follow(room["name"])],
        seen=[f"Phone extension: {room['extension']}"],
        answer=room["extension"],
    )


def door_code(rng: Random) -> Task:
    site = _bookings(rng)
    booking = rng.choice(where(site.all("bookings")[PAGE_SIZE : 2 * PAGE_SIZE], status="Confirmed"))
    return site.question(
        goal=f"What is the door code of the booking on {spoken(booking['date'])}?",
        reworded=f"We meet on {spoken(booking['date'])}. What code gets us into the room?",
        start_url="/bookings",
        steps=[follow("Next"), follow(f"Booking {booking['id']}")],
        seen=[f"Booking {booking['id']}", booking["door_code"]],
        answer=booking["door_code"],
    )


def cheapest_room(rng: Random) -> Task:
    site = _bookings(rng)
    room, people = _cheapest_that_fits(site, rng)
    building, equipment = room["building"], room["equipment"].lower()
    return site.question(
        goal=f"Find the cheapest room in {building} that has a {equipment} and at least {people} seats. "
        "What is its phone extension?",
        reworded=f"{people} of us need seats and a {equipment} in {building}, for as little as possible. "
        "What number would ring in that room?",
        start_url="/",
        steps=_filter_to(room),
        seen=[f"Phone extension: {room['extension']}"],
        answer=room["extension"],
    )


def move_booking(rng: Random) -> Task:
    site = _bookings(rng)
    booking = rng.choice(where(site.all("bookings")[:PAGE_SIZE], status="Confirmed"))
    date = _free_date(rng)
    return site.change(
        goal=f"Move booking {booking['id']} to {spoken(date)}, keeping its slot.",
        reworded=f"The meeting of {spoken(booking['date'])} has slipped to {spoken(date)}, at the same time of day. "
        "Update its booking.",
        start_url="/bookings",
        steps=[
            follow(f"Booking {booking['id']}"),
            follow("Move booking"),
            enter("Date", date),
            choose("Slot", booking["slot"]),
            push("Move"),
        ],
        seen=[booking["door_code"], f"New time for booking {booking['id']}"],
        outcomes=[has(f"bookings.{booking['id']}", date=date, slot=booking["slot"])],
    )


def cancel_all_but_one(rng: Random) -> Task:
    site = _bookings(rng)
    team = rng.choice(TEAMS)
    bookings = where(site.all("bookings"), team=team, status="Confirmed")
    kept = bookings.pop(rng.randrange(len(bookings)))
    return site.change(
        goal=f"Cancel every confirmed booking of the {team} team except the one on {spoken(kept['date'])}.",
        reworded=f"{team} will only meet on {spoken(kept['date'])} after all. Free up the rest of what they hold.",
        start_url="/bookings",
        steps=[choose("Team", team), push("Apply"), *(push(f"Cancel {booking['id']}") for booking in bookings)],
        seen=[],
        outcomes=[has(f"bookings.{booking['id']}", status="Cancelled") for booking in bookings],
    )


def catering_total(rng: Random) -> Task:
    site = _bookings(rng)
    team = rng.choice(TEAMS)
    bookings = where(site.all("bookings"), team=team, status="Confirmed")[:3]
    first, second, third = (follow(f"Booking {booking['id']}") for booking in bookings)
    return site.question(
        goal=f"Add up the catering charges of the {team} team's three earliest confirmed bookings. "
        "What is the sum, in dollars and cents?",
        reworded=f"What does catering come to over the first three meetings that {team} has not called off? "
        "Work it out to the cent.",
        start_url="/",
        steps=[follow("Bookings"), choose("Team", team), push("Apply"), first, BACK, second, BACK, third],
        seen=[booking["door_code"] for booking in bookings],
        answer=round(sum(booking["catering"] for booking in bookings), 2),
        tags=["computed", "frontier"],
    )


def book_room(rng: Random) -> Task:
    site = _bookings(rng)
    room = rng.choice(site.all("rooms")[:PAGE_SIZE])
    new = _new_booking(rng, room, rng.randint(2, room["seats"]))
    return _book(
        site,
        new,
        goal=f"Book {room['name']} for the {new['team']} team, with {new['attendees']} attendees, {_when(new)}.",
        reworded=f"{new['attendees']} people from {new['team']} want {room['name']} {_when(new)}. Arrange it.",
        start_url="/",
        to_room=[follow(room["name"])],
    )


def repeat_booking(rng: Random) -> Task:
    site = _bookings(rng)
    old = rng.choice(where(site.all("bookings")[:PAGE_SIZE], status="Confirmed"))
    new = {name: old[name] for name in ("room", "slot", "team", "attendees")} | {"date": _free_date(rng)}
    return _book(
        site,
        new,
        goal=f"Make a new booking on {spoken(new['date'])} with the same room, slot, team and number of attendees as "
        f"booking {old['id']}.",
        reworded=f"The meeting of {spoken(old['date'])} needs a follow-up on {spoken(new['date'])}, with the same "
        "place, time and people. Set that up as well.",
        start_url="/bookings",
        to_room=[follow(f"Booking {old['id']}"), follow(site.state["rooms"][old["room"]]["name"])],
    )


def book_cheapest_room(rng: Random) -> Task:
    site = _bookings(rng)
    room, people = _cheapest_that_fits(site, rng)
    building, equipment = room["building"], room["equipment"].lower()
    new = _new_booking(rng, room, people)
    task = _book(
        site,
        new,
        goal=f"Book the cheapest room in {building} that has a {equipment} and seats {people} attendees, for the "
        f"{new['team']} team, {_when(new)}.",
        reworded=f"{people} people from {new['team']} must meet in {building} {_when(new)}, with a {equipment}. "
        "Get them a room and spend as little as you can.",
        start_url="/",
        to_room=_filter_to(room),
    )
    task["tags"].append("frontier")
    return task


def _bookings(rng: Random) -> Draw:
    return Draw("bookings", bookings_records, rng)


def _free_date(rng: Random) -> str:
    """Later than every booking that a seed can draw."""
    return days_after("2031-05-01", rng.randrange(120))


def _cheapest_that_fits(site: Draw, rng: Random) -> tuple[Record, int]:
    rooms = where(site.all("rooms"), building=rng.choice(BUILDINGS), equipment=rng.choice(EQUIPMENT))
    people = sorted(room["seats"] for room in rooms)[rng.randint(1, 3)] - rng.randrange(2)
    return min((room for room in rooms if room["seats"] >= people), key=itemgetter("price")), people


def _filter_to(room: Record) -> list[Step]:
    filters = [choose("Building", room["building"]), choose("Equipment", room["equipment"])]
    return [*filters, push("Apply"), follow(room["name"])]


def _new_booking(rng: Random, room: Record, attendees: int) -> Record:
    date, slot, team = _free_date(rng), rng.choice(SLOTS), rng.choice(TEAMS)
    return {"room": room["id"], "date": date, "slot": slot, "team": team, "attendees": attendees}


def _when(booking: Record) -> str:
    return f"on the {booking['slot'].lower()} of {spoken(booking['date'])}"


def _book(site: Draw, new: Record, *, goal: str, reworded: str, start_url: str, to_room: list[Step]) -> Task:
    booking = f"bookings.{next_id(site.state['bookings'])}"
    return site.change(
        goal=goal,
        reworded=reworded,
        start_url=start_url,
        steps=[
            *to_room,
            follow("Book this room"),
            enter("Date", new["date"]),
            choose("Slot", new["slot"]),
            push("Continue"),
            choose("Team", new["team"]),
            enter("Attendees", new["attendees"]),
            push("Continue"),
            push("Confirm booking"),
        ],
        seen=[f"Book {site.state['rooms'][new['room']]['name']}", "Step 2 of 3", "Step 3 of 3"],
        outcomes=[has(booking, **new, status="Confirmed")],
        may_change=[booking],
    )
