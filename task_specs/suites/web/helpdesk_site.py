"""A help desk: a ticket queue whose work needs facts from the accounts, the knowledge base and the rota."""

from starlette.responses import Response

from .helpdesk_records import AGENTS, PRIORITIES, RESOLUTIONS, STATUSES, SUBJECTS, helpdesk_records
from .kit.forms import Field, Form
from .kit.listings import listed
from .kit.records import TODAY, next_id
from .kit.site import Site, Visit, route


def _names_its_patch(visit: Visit) -> str | None:
    return "A patched ticket needs its patch code." if visit["resolution"] == "Patched" and not visit["patch"] else None


CLOSING = [
    Field("resolution", "Resolution", RESOLUTIONS),
    Field("patch", "Patch code", pattern=r"(?i)(FIX-\d{6})?", hint="FIX- and six digits.", rule=_names_its_patch),
]
PROBLEM = [
    Field("subject", "Subject"),
    Field("topic", "Topic", list(SUBJECTS)),
    Field("priority", "Priority", PRIORITIES),
]


class HelpDesk(Site):
    name = "Relay Desk"
    colour = "#6b3f8f"
    menu = {
        "Tickets": "/",
        "New ticket": "/tickets/new",
        "Accounts": "/accounts",
        "Knowledge base": "/articles",
        "Rota": "/rota",
    }

    def __init__(self, seed: int = 0) -> None:
        super().__init__(helpdesk_records(seed))

    @route("/")
    async def tickets(self, visit: Visit) -> Response:
        listing = listed(visit, self.all("tickets")[::-1], search=["id", "subject"], filters=["status"])
        return self.page("helpdesk/tickets.html", listing=listing, statuses=STATUSES)

    @route("/tickets/new", "GET", "POST")
    async def new_ticket(self, visit: Visit) -> Response:
        def is_known(visit: Visit) -> str | None:
            return None if visit["account"] in self.state["accounts"] else "No account has that number."

        form = Form(visit, "Create ticket", [Field("account", "Account number", rule=is_known)], PROBLEM)
        if not form.is_accepted:
            return self.page("form.html", form.status, title="Open a ticket", form=form)
        id = next_id(self.state["tickets"])
        self.state["tickets"][id] = {
            "id": id,
            "opened": TODAY,
            "status": "Open",
            "assignee": "Nobody",
            **{field.name: visit[field.name] for field in form.answered},
            **dict.fromkeys(["device", "error", "serial", "resolution", "patch"]),
        }
        return self.redirect(f"/tickets/{id}", "The ticket is created.")

    @route("/tickets/{id}", "GET", "POST")
    async def ticket(self, visit: Visit) -> Response:
        ticket = self.find("tickets", visit.id)
        priority = Field("priority", "Priority", PRIORITIES, default=ticket["priority"])
        assignee = Field("assignee", "Assignee", ["Nobody", *AGENTS], default=ticket["assignee"])
        form = Form(visit, "Save", [priority, assignee])
        if not form.is_accepted or ticket["status"] == "Closed":
            return self.page("helpdesk/ticket.html", form.status, ticket=ticket, form=form)
        ticket.update(priority=visit["priority"], assignee=visit["assignee"])
        return self.redirect(visit.path, "The ticket is saved.")

    @route("/tickets/{id}/close", "GET", "POST")
    async def close(self, visit: Visit) -> Response:
        ticket = self.find("tickets", visit.id)
        if ticket["status"] == "Closed":
            return self.redirect(f"/tickets/{visit.id}", "The ticket is already closed.")
        form = Form(visit, "Close ticket", CLOSING)
        if not form.is_accepted:
            warning = "The customer is told when a ticket is closed."
            return self.page("form.html", form.status, title=f"Closing ticket {visit.id}", form=form, warning=warning)
        ticket.update(status="Closed", resolution=visit["resolution"], patch=visit["patch"].upper() or None)
        return self.redirect(f"/tickets/{visit.id}", "The ticket is closed.")

    @route("/accounts")
    async def accounts(self, visit: Visit) -> Response:
        return self.page("helpdesk/accounts.html")

    @route("/accounts/{id}")
    async def account(self, visit: Visit) -> Response:
        return self.page("helpdesk/account.html", account=self.find("accounts", visit.id))

    @route("/articles")
    async def articles(self, visit: Visit) -> Response:
        return self.page("helpdesk/articles.html", listing=listed(visit, self.all("articles"), search=["title"]))

    @route("/articles/{id}")
    async def article(self, visit: Visit) -> Response:
        return self.page("helpdesk/article.html", article=self.find("articles", visit.id))

    @route("/rota")
    async def rota(self, visit: Visit) -> Response:
        return self.page("helpdesk/rota.html")
