"""Short ways to write a provider's body, and to read one with no server."""

import json

from exectax.llm.replies import Exchange
from exectax.llm.response_reader import read


def received(body, status=200):
    return read(Exchange(json.dumps(body), status))


def chat(content=None, finish_reason="stop", usage=None, **message):
    return {"choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}], "usage": usage}


def error(message, **fields):
    return {"error": {"message": message, **fields}}


def places(value):
    """Each (container, key) in JSON data, at any depth."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def texts_in(data):
    """Each string value in JSON data, at any depth."""
    if isinstance(data, dict | list):
        return [text for each in (data.values() if isinstance(data, dict) else data) for text in texts_in(each)]
    return [data] if isinstance(data, str) else []
