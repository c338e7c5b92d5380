"""Hashes the files that a spec names, wherever they are."""

import ast
import hashlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from exectax.errors import InputError
from exectax.records import digest
from exectax.specs.code import split_ref
from exectax.specs.fields import CodeRef

_SAMPLES = 256
_SAMPLE_BYTES = 256 * 1024


def content_hash(ref: CodeRef) -> str:
    """Of a file, a folder's visible files, or a Python file with the neighbours that it imports."""
    path, name = split_ref(ref)
    try:
        if path.is_dir():
            files = {file for file in path.rglob("*") if file.is_file() and _is_visible(file.relative_to(path))}
            return digest({file.relative_to(path).as_posix(): _file_hash(file) for file in files})
        files = _with_imports(path) if path.suffix == ".py" else {path}
        neighbours = {file.relative_to(path.parent).as_posix(): _file_hash(file) for file in files - {path}}
        return digest(_file_hash(path), name, neighbours)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from None


def _is_visible(path: Path) -> bool:
    return not any(part.startswith(".") or part == "__pycache__" for part in path.parts)


def _file_hash(path: Path) -> str:
    """Gigabytes of weights are sampled evenly."""
    size = path.stat().st_size
    hashed = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for offset in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES)):
            file.seek(offset)
            hashed.update(file.read(_SAMPLE_BYTES))
    return hashed.hexdigest()


def _with_imports(first: Path) -> set[Path]:
    found, unread = {first}, [first]
    while unread:
        fresh = set(_neighbours(unread.pop(), first.parent)) - found
        found |= fresh
        unread += fresh
    return found


def _neighbours(file: Path, root: Path) -> Iterator[Path]:
    for level, module in _imports(file.read_bytes()):
        folder = file.parents[min(level, len(file.parents)) - 1] if level else root
        for part in module.split(".") if folder.is_relative_to(root) else []:
            yield from filter(Path.is_file, (folder / f"{part}.py", folder / part / "__init__.py"))
            folder /= part


@lru_cache(maxsize=256)
def _imports(source: bytes) -> list[tuple[int, str]]:
    """The leading dots and the dotted name of all that might be a module."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # Reported when the file is imported.
        return []
    plain = [(0, alias.name) for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return plain + [
        (node.level, f"{node.module or ''}.{alias.name}".lstrip("."))
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    ]
