"""Turns what a tool returns or raises into what the agent sees."""

import dataclasses
import json
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.error import URLError

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from exectax.environments.base import Observation, cut
from exectax.errors import ToolError

# By name, so that no HTTP library has to be imported. Subclasses count.
TRANSIENT_ERRORS = {
    "TimeoutError",
    "ConnectionError",  # Python's, and that of requests
    "gaierror",
    "IncompleteRead",
    "Timeout",  # requests
    "ChunkedEncodingError",
    "TimeoutException",  # httpx
    "NetworkError",
    "RemoteProtocolError",
}


def as_data(value: Any) -> Any:
    """A copy as JSON data. Equal values give equal data in any process: sets are sorted, and no address shows."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, Mapping):
        return {_key(key): as_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(each) for each in value]
    if isinstance(value, set | frozenset):
        return sorted(
            map(as_data, value), key=lambda each: (0, each) if isinstance(each, int | float) else (1, str(each))
        )
    if isinstance(value, BaseModel):
        return as_data(value.model_dump())
    if dataclasses.is_dataclass(value):
        return {field.name: as_data(getattr(value, field.name)) for field in dataclasses.fields(value)}
    data = to_jsonable_python(value, bytes_mode="base64", fallback=_describe)
    return json.loads(json.dumps(data), parse_constant=str)  # NaN is not JSON, and never equals itself


def public_attributes(value: Any) -> dict[str, Any]:
    names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
    return {name: getattr(value, name, None) for name in names if not name.startswith("_")}


def compact(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def show_result(result: Any) -> Observation:
    return Observation(cut(result if isinstance(result, str) else compact(as_data(result))))


def show_error(error: Exception) -> Observation:
    status = _status(error)
    heading = type(error).__name__
    if isinstance(error, ToolError):
        heading = f"Error {status}" if status else "Error"
    return Observation(cut(f"{heading}: {error}"), is_error=True, is_transient=_is_transient(error))


def _key(key: Any) -> str:
    data = as_data(key)
    return data if isinstance(data, str) else compact(data)


def _describe(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return as_data(value.tolist())
    return as_data(public_attributes(value)) or f"<{type(value).__name__}>"


def _status(error: BaseException) -> int | None:
    holders = (error, getattr(error, "response", None))
    found = (getattr(holder, name, None) for holder in holders for name in ("status", "status_code"))
    return next((status for status in found if isinstance(status, int)), None)


def _is_transient(error: BaseException) -> bool:
    for cause in _causes(error):
        if status := _status(cause):
            return status == 429 or 500 <= status <= 599
        if any(cls.__name__ in TRANSIENT_ERRORS for cls in type(cause).__mro__):
            return True
    return False


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    if isinstance(error, URLError) and isinstance(error.reason, BaseException):
        yield error.reason
