"""Meeting room bookings: filters, a three-step form that refuses clashes and crowds, moves and cancellations."""

from random import Random
from urllib.parse import urlencode

from starlette.responses import Response

from .bookings_records import BUILDINGS, EQUIPMENT, SLOTS, TEAMS, bookings_records
from .kit.forms import Field, Form, count_field, date_field
from .kit.listings import listed
from .kit.records import code, next_id, where
from .kit.site import Site, Visit, route


class Bookings(Site):
    name = "Roomwise"
    colour = "#2f6b4f"
    menu = {"Rooms": "/", "Bookings": "/bookings"}

    def __init__(self, seed: int = 0) -> None:
        super().__init__(bookings_records(seed))

    @route("/")
    async def rooms(self, visit: Visit) -> Response:
        listing = listed(visit, self.all("rooms"), filters=["building", "equipment"])
        return self.page("bookings/rooms.html", listing=listing, buildings=BUILDINGS, equipment=EQUIPMENT)

    @route("/rooms/{id}")
    async def room(self, visit: Visit) -> Response:
        taken = where(self.all("bookings"), room=visit.id, status="Confirmed")
        return self.page("bookings/room.html", room=self.find("rooms", visit.id), taken=taken)

    @route("/rooms/{id}/book", "GET", "POST")
    async def book(self, visit: Visit) -> Response:
        room = self.find("rooms", visit.id)
        who = [Field("team", "Team", TEAMS), count_field("attendees", "Attendees", room["seats"])]
        form = Form(visit, "Confirm booking", self._when(visit.id), who)
        if not form.is_accepted:
            return self.page("form.html", form.status, title=f"Book {room['name']}", form=form)
        id = next_id(self.state["bookings"])
        self.state["bookings"][id] = {
            "id": id,
            "room": visit.id,
            "date": visit["date"],
            "slot": visit["slot"],
            "team": visit["team"],
            "attendees": int(visit["attendees"]),
            "catering": 0,
            "door_code": code(Random(id), "DC"),
            "status": "Confirmed",
        }
        return self.redirect(f"/bookings/{id}", "The room is booked.")

    @route("/bookings")
    async def bookings(self, visit: Visit) -> Response:
        by_date = sorted(self.all("bookings"), key=lambda booking: booking["date"])
        return self.page("bookings/bookings.html", listing=listed(visit, by_date, filters=["team"]), teams=TEAMS)

    @route("/bookings/{id}")
    async def booking(self, visit: Visit) -> Response:
        return self.page("bookings/booking.html", booking=self.find("bookings", visit.id))

    @route("/bookings/{id}/move", "GET", "POST")
    async def move(self, visit: Visit) -> Response:
        booking = self.find("bookings", visit.id)
        if booking["status"] != "Confirmed":
            return self.redirect(f"/bookings/{visit.id}", "A cancelled booking can't be moved.")
        form = Form(visit, "Move", self._when(booking["room"]))
        if not form.is_accepted:
            return self.page("form.html", form.status, title=f"New time for booking {visit.id}", form=form)
        booking.update(date=visit["date"], slot=visit["slot"])
        return self.redirect(f"/bookings/{visit.id}", "The booking is moved.")

    @route("/bookings/{id}/cancel", "POST")
    async def cancel(self, visit: Visit) -> Response:
        booking = self.find("bookings", visit.id)
        booking["status"] = "Cancelled"
        return self.redirect(f"/bookings?{urlencode({'team': booking['team']})}", f"Booking {visit.id} is cancelled.")

    def _when(self, room: str) -> list[Field]:
        def is_free(visit: Visit) -> str | None:
            clashes = where(self.all("bookings"), room=room, date=visit["date"], slot=visit["slot"], status="Confirmed")
            return "The room is already taken then." if clashes else None

        return [date_field("date", "Date"), Field("slot", "Slot", SLOTS, rule=is_free)]
