"""The building blocks of the files that users write."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, JsonValue


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


Name = Annotated[str, Field(pattern=r"^\w[\w.+-]*$", max_length=64)]
VariableName = Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$", max_length=128)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Data = JsonValue

LocalPath = Path
"""Written relative to the file that names it; absolute once loaded."""

CodeRef = str
"""`./file.py` or `./file.py:Name`, written relative to the file that names it; absolute once loaded."""
