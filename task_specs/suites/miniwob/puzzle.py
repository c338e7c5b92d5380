"""Serves one seeded MiniWoB++ problem, and keeps the reward that its page gives."""

from importlib.util import find_spec
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from exectax.errors import InputError

# Found, not imported: the package's own code would load Selenium and Gymnasium.
PACKAGE = find_spec("miniwob")
if PACKAGE is None or PACKAGE.origin is None:
    raise InputError("The miniwob suite needs the MiniWoB++ pages. In a clone of exectax: pip install '.[miniwob]'")
PAGES = Path(PACKAGE.origin).with_name("html")
EPISODE_SCRIPT = Path(__file__).with_name("episode.js").read_text(encoding="utf-8")


class Puzzle:
    def __init__(self, kind: str, seed: int) -> None:
        html = (PAGES / "miniwob" / f"{kind}.html").read_text(encoding="utf-8")
        self._page = f'{html}<script data-seed="{seed}">{EPISODE_SCRIPT}</script>'
        self.state: dict[str, float | None] = {"reward": None}
        self.app = Starlette(
            routes=[
                Route("/miniwob/task", self._show),
                Route("/reward", self._record, methods=["POST"]),
                Mount("/", StaticFiles(directory=PAGES)),
            ]
        )

    async def _show(self, _: Request) -> Response:
        return HTMLResponse(self._page)

    async def _record(self, request: Request) -> Response:
        """The first reward stands, so reloading the page gives no second try."""
        if self.state["reward"] is None:
            self.state["reward"] = await request.json()
        return Response(status_code=204)
