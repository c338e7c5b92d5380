import pytest


def expect(row, **columns):
    """Compares the named columns of a row, numbers to within rounding."""
    assert {name: row[name] for name in columns} == pytest.approx(columns)
