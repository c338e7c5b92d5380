"""WebVoyager's two files, as published: tasks by line, and reference answers by site."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from exectax.errors import InputError
from exectax.specs.files import read_text
from exectax.specs.limits import MAX_TABLE_BYTES

_KINDS = {"golden": "The right answer", "possible": "One acceptable answer, among others that meet the goal"}


class _Answer(BaseModel):
    id: int
    type: Literal["golden", "possible"]
    ans: str


class _Site(BaseModel):
    notice: str = ""
    answers: list[_Answer]


def read_answers(path: Path) -> dict[str, str]:
    """What the judge is told, by task id."""
    try:
        sites = TypeAdapter(dict[str, _Site]).validate_json(read_text(path, MAX_TABLE_BYTES))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise InputError(f"{path}: not WebVoyager's reference answers: {where}: {first['msg']}.") from None
    return {
        f"{name}--{answer.id}": f"{_KINDS[answer.type]}: {answer.ans}"
        + (f"\nAbout this site's answers: {site.notice.strip()}" if site.notice.strip() else "")
        for name, site in sites.items()
        for answer in site.answers
    }


def task(row: dict[str, Any], answers: dict[str, str]) -> dict[str, Any]:
    if missing := [name for name in ("id", "web_name", "ques", "web") if not isinstance(row.get(name), str)]:
        raise InputError(f"reference_answers is for WebVoyager's tasks, and this one has no {', '.join(missing)}.")
    if row["id"] not in answers:
        raise InputError(f"the reference answers have none for '{row['id']}'.")
    return {
        "id": row["id"],
        "goal": row["ques"],
        "start_url": row["web"],
        "tags": [row["web_name"]],
        # Live sites load their scripts and data from other hosts.
        "allowed_hosts": ["*"],
        "expect": {"judge": answers[row["id"]]},
    }
