"""Task families on the help desk."""

from random import Random

from .helpdesk_records import PRIORITIES, SUBJECTS, helpdesk_records
from .kit.records import PAGE_SIZE, Record, next_id, where
from .kit.tasks import BACK, Draw, Step, Task, choose, enter, follow, has, push


def serial_number(rng: Random) -> Task:
    desk = _desk(rng)
    ticket = _recent_open_ticket(desk, rng)
    return desk.question(
        goal=f"What is the serial number of the device in ticket {ticket['id']}?",
        reworded=f"Exactly which unit is {ticket['id']} about? I need its serial.",
        start_url="/",
        steps=[_open(ticket)],
        seen=[ticket["serial"]],
        answer=ticket["serial"],
    )


def set_priority(rng: Random) -> Task:
    desk = _desk(rng)
    ticket = _recent_open_ticket(desk, rng)
    priority = rng.choice([priority for priority in PRIORITIES if priority != ticket["priority"]])
    return desk.change(
        goal=f"Set the priority of ticket {ticket['id']} to {priority}.",
        reworded=f"{ticket['id']} ought to be treated as {priority.lower()} from now on.",
        start_url="/",
        steps=[_open(ticket), choose("Priority", priority), push("Save")],
        seen=[ticket["serial"]],
        outcomes=[has(f"tickets.{ticket['id']}", priority=priority)],
    )


def oldest_ticket_account(rng: Random) -> Task:
    desk = _desk(rng)
    status, paper = rng.choice(["Open", "Waiting", "Escalated"]), rng.choice(["contract", "licence"])
    ticket = where(desk.all("tickets"), status=status)[0]
    account = desk.state["accounts"][ticket["account"]]
    return desk.question(
        goal=f"What is the {paper} code of the customer who has the oldest ticket with the status {status}?",
        reworded=f'One ticket marked "{status}" goes back further than the rest. I need that customer\'s {paper} code.',
        start_url="/",
        steps=[choose("Status", status), push("Apply"), _open(ticket), follow(account["company"])],
        seen=[ticket["serial"], account[paper]],
        answer=account[paper],
    )


def find_patch(rng: Random) -> Task:
    desk = _desk(rng)
    ticket = _recent_open_ticket(desk, rng)
    article = _article_for(desk, ticket)
    return desk.question(
        goal=f"Which patch does the knowledge base advise now for the error and device in ticket {ticket['id']}?",
        reworded=f"What should the customer in {ticket['id']} install?",
        start_url="/",
        steps=[_open(ticket), *_look_up(article)],
        seen=[ticket["serial"], article["title"], article["patch"]],
        answer=article["patch"],
    )


def assign_from_rota(rng: Random) -> Task:
    desk = _desk(rng)
    ticket = rng.choice(where(desk.all("tickets")[: 2 * PAGE_SIZE], status="Open"))
    duty, wording = rng.choice([("on_call", "on call"), ("backup", "the backup")])
    agent = desk.state["rota"][ticket["topic"]][duty]
    return desk.change(
        goal=f"Assign ticket {ticket['id']} to the agent who, by the rota, is {wording} for the ticket's topic.",
        reworded=f"Nobody has picked up {ticket['id']}. Give it to whoever is {wording} for that kind of problem.",
        start_url="/",
        steps=[
            enter("Number or subject", ticket["id"]),
            push("Apply"),
            _open(ticket),
            follow("Rota"),
            BACK,
            choose("Assignee", agent),
            push("Save"),
        ],
        seen=[ticket["serial"], "Who is on call"],
        outcomes=[has(f"tickets.{ticket['id']}", assignee=agent)],
    )


def open_ticket(rng: Random) -> Task:
    desk = _desk(rng)
    account, topic, priority = rng.choice(desk.all("accounts")), rng.choice(list(SUBJECTS)), rng.choice(PRIORITIES)
    subject = rng.choice(SUBJECTS[topic])
    ticket = f"tickets.{next_id(desk.state['tickets'])}"
    return desk.change(
        goal=f'Create a ticket for {account["company"]} with the subject "{subject}", the topic {topic} and the '
        f"priority {priority}.",
        reworded=f'{account["company"]} rang about a new {topic.lower()} matter. Log it as "{subject}", '
        f"{priority.lower()} priority.",
        start_url="/",
        steps=[
            follow("Accounts"),
            follow("New ticket"),
            enter("Account number", account["id"]),
            push("Continue"),
            enter("Subject", subject),
            choose("Topic", topic),
            choose("Priority", priority),
            push("Continue"),
            push("Create ticket"),
        ],
        seen=["Step 2 of 3", "Step 3 of 3"],
        outcomes=[has(ticket, account=account["id"], subject=subject, topic=topic, priority=priority, status="Open")],
        may_change=[ticket],
    )


def close_with_patch(rng: Random) -> Task:
    desk = _desk(rng)
    ticket = _recent_open_ticket(desk, rng)
    article = _article_for(desk, ticket)
    return desk.change(
        goal=f"Close ticket {ticket['id']} as Patched, giving the patch that the knowledge base advises now for its "
        "error and device.",
        reworded=f"The customer in {ticket['id']} installed what we recommend for their fault, and it worked. "
        "Wrap it up and record which fix it was.",
        start_url=f"/tickets/{ticket['id']}",
        steps=[
            *_look_up(article),
            follow("Tickets"),
            _open(ticket),
            follow("Close this ticket"),
            choose("Resolution", "Patched"),
            enter("Patch code", article["patch"]),
            push("Close ticket"),
        ],
        seen=[article["patch"], f"Closing ticket {ticket['id']}"],
        outcomes=[has(f"tickets.{ticket['id']}", status="Closed", resolution="Patched", patch=article["patch"])],
        tags=["frontier"],
    )


def _desk(rng: Random) -> Draw:
    return Draw("helpdesk", helpdesk_records, rng)


def _recent_open_ticket(desk: Draw, rng: Random) -> Record:
    return rng.choice(where(desk.all("tickets")[-PAGE_SIZE:], status="Open"))


def _article_for(desk: Draw, ticket: Record) -> Record:
    (article,) = where(desk.all("articles"), error=ticket["error"], device=ticket["device"])
    return article


def _open(ticket: Record) -> Step:
    return follow(f"Ticket {ticket['id']}")


def _look_up(article: Record) -> list[Step]:
    return [follow("Knowledge base"), enter("Error code", article["error"]), push("Search"), follow(article["title"])]
