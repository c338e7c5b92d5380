"""Meeting rooms and the bookings that teams hold."""

from itertools import product
from random import Random

from .kit.records import Record, State, amounts, code, days, ids, table

BUILDINGS = ["North Wharf", "Old Mill", "Station Yard"]
EQUIPMENT = ["Projector", "Video link"]
SLOTS = ["Morning", "Afternoon", "Evening"]
TEAMS = ["Design", "Finance", "Legal", "Research", "Sales"]
ROOMS = [
    f"{tree} {kind}"
    for tree, kind in product(
        ["Aspen", "Birch", "Cedar", "Elm", "Larch", "Maple", "Oak", "Pine", "Spruce", "Willow"],
        ["Hall", "Loft", "Studio"],
    )
]


def bookings_records(seed: int) -> State:
    rng = Random(seed)
    rooms = _rooms(rng)
    return {"rooms": table(rooms), "bookings": table(_bookings(rng, rooms))}


def _rooms(rng: Random) -> list[Record]:
    """Five of each building and equipment, all of different sizes."""
    kinds = [(*kind, seats) for kind in product(BUILDINGS, EQUIPMENT) for seats in rng.sample(range(6, 42, 2), 5)]
    rng.shuffle(kinds)
    columns = zip(
        ids(rng, 30), ROOMS, kinds, amounts(rng, 30, 40, 300), rng.sample(range(10_000, 100_000), 30), strict=True
    )
    return [
        {
            "id": id,
            "name": name,
            "building": building,
            "equipment": equipment,
            "seats": seats,
            "price": price,
            "extension": extension,
        }
        for id, name, (building, equipment, seats), price, extension in columns
    ]


def _bookings(rng: Random, rooms: list[Record]) -> list[Record]:
    """Six for each team, one of them cancelled, and no two on the same date."""
    kinds = rng.sample(list(product(TEAMS, ["Cancelled"] + 5 * ["Confirmed"])), 30)
    # Three catering charges come to more than any room's price, so their sum is never on a page by chance.
    columns = zip(ids(rng, 30), days(rng, 30), kinds, rng.choices(rooms, k=30), amounts(rng, 30, 100, 300), strict=True)
    return [
        {
            "id": id,
            "room": room["id"],
            "date": date,
            "slot": rng.choice(SLOTS),
            "team": team,
            "attendees": rng.randint(2, room["seats"]),
            "catering": catering,
            "door_code": code(rng, "DC"),
            "status": status,
        }
        for id, date, (team, status), room, catering in columns
    ]
