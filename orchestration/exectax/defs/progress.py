"""Carries a run's progress from the steps, in whichever process, to the command that waits for them."""


class ProgressFile: ...
