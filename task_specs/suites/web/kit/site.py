"""A small base for sites: routes from decorated methods, pages from templates, and state to grade tasks on."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, TypeVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from .records import Record, State

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent.parent / "pages"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
)
TEMPLATES.filters["money"] = "${:.2f}".format

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Response]])


@dataclass(frozen=True)
class Visit:
    """One request."""

    path: str
    id: str
    """The `{id}` in the route's path, if it has one."""
    values: Mapping[str, str]
    """The query, or the posted form."""
    is_post: bool

    def __getitem__(self, name: str) -> str:
        return " ".join(self.values.get(name, "").split())


def route(path: str, *methods: str) -> Callable[[Handler], Handler]:
    """Serves a site's method at `path`, for GET unless methods are given. The first route that matches wins."""

    def mark(handler: Handler) -> Handler:
        vars(handler)["route"] = (path, methods or ("GET",))
        return handler

    return mark


class Site:
    """Built for one episode. It has one visitor, so its session is plain attributes, kept out of `state`."""

    name: ClassVar[str]
    colour: ClassVar[str]
    menu: ClassVar[dict[str, str]]
    routes: ClassVar[list[Route]]

    def __init_subclass__(cls) -> None:
        """Routes are compiled once for each class: endpoints find their instance through the request."""
        handlers = [member for member in vars(cls).values() if hasattr(member, "route")]
        cls.routes = [Route(handler.route[0], _endpoint(handler), methods=handler.route[1]) for handler in handlers]

    def __init__(self, state: State) -> None:
        self.state = state
        self.user = ""
        self.notice = ""
        self.app = Starlette(routes=self.routes, exception_handlers={HTTPException: self._error_page})
        self.app.state.site = self

    def intercept(self, visit: Visit) -> Response | None:
        """Runs before every handler, and answers in its place by returning a response."""
        return None

    def find(self, table: str, id: str) -> Record:
        if id not in self.state[table]:
            raise HTTPException(404)
        record: Record = self.state[table][id]
        return record

    def all(self, table: str) -> list[Record]:
        return list(self.state[table].values())

    def page(self, template: str, status: int = 200, **context: object) -> Response:
        notice, self.notice = self.notice, ""
        html = TEMPLATES.get_template(template).render(site=self, state=self.state, notice=notice, **context)
        # Without no-store, going back would show records as they were before a write.
        return HTMLResponse(html, status, headers={"Cache-Control": "no-store"})

    def redirect(self, path: str, notice: str = "") -> Response:
        self.notice = notice
        return RedirectResponse(path, 303)

    async def _error_page(self, request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        return self.page("error.html", error.status_code, title=error.detail)


def _endpoint(handler: Callable[[Site, Visit], Awaitable[Response]]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        is_post = request.method == "POST"
        sent = await request.form(max_files=0) if is_post else request.query_params
        values = {name: str(value) for name, value in sent.items()}
        visit = Visit(request.url.path, request.path_params.get("id", ""), values, is_post)
        site: Site = request.app.state.site
        return site.intercept(visit) or await handler(site, visit)

    return endpoint
