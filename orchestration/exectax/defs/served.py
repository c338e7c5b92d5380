"""The code location that `exectax ui` serves."""

import os

from exectax import definitions

defs = definitions(os.environ["EXECTAX_BENCHMARK"], os.environ["EXECTAX_HOME"])
