"""What stops an arm with a `command` from running, or from being graded fairly."""

import shutil
from collections.abc import Iterator

from exectax.errors import InputError
from exectax.gateway.invocation import invocation_problems
from exectax.specs.arms import Arm
from exectax.specs.code import import_ref
from exectax.specs.suite import Suite, Task


def command_problems(arm: Arm, suites: list[Suite]) -> Iterator[str]:
    if not arm.command:
        return
    if not shutil.which(program := arm.command[0]):
        cause = "is not an executable file" if "/" in program else "is not on the PATH"
        yield f"arm {arm.name}: the program {program!r} {cause}. There is no shell: write [program, argument, ...]."
    for problem in (*invocation_problems(arm), *_reply_check_problems(arm)):
        yield f"arm {arm.name}: {problem}"
    for suite in suites:
        if blind := [task for task in suite.tasks if task.start_url and needs_the_page(task)]:
            yield (
                f"arm {arm.name} brings its own browser, whose pages exectax can't see, so it can't be graded on "
                f"{len(blind)} task(s) of suite {suite.name}, such as {blind[0].id}: they check page, url or seen, "
                "or have a judge. Check the answer or the site's state instead."
            )
        if unheard := [task for task in suite.tasks if _needs_our_agent_for_its_customer(task)]:
            yield (
                f"arm {arm.name} hears a customer only when it calls the ask_user tool, so it can't be graded on "
                f"{len(unheard)} task(s) of suite {suite.name}, such as {unheard[0].id}: their customer speaks "
                "unasked, or they are browser tasks, where it has no tools. Leave them out with `skip_tags`."
            )


def _needs_our_agent_for_its_customer(task: Task) -> bool:
    if task.start_url:
        return bool(task.customer or task.user_knows)
    return bool(task.customer and task.customer.speaks_unasked)


def _reply_check_problems(arm: Arm) -> Iterator[str]:
    try:
        if arm.reply_check and not callable(import_ref(arm.reply_check)):
            yield "reply_check must name a function, as in ./file.py:name."
    except InputError as error:
        yield f"reply_check: {error}"


def needs_the_page(task: Task) -> bool:
    return bool(task.expect.judge) or any(c.page or c.url or c.seen for c in (task.expect, *task.forbidden))
