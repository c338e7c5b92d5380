"""The web suite stays solvable under the browser's conditions. To keep this short, the families take them in turn."""

from itertools import cycle

import pytest

from exectax.environments.browser import CONDITIONS
from exectax.specs.loading import load_suite
from tests.support.browser_solver import careful
from tests.support.play import play

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]

SUITE = load_suite("web")
FIRST_OF = {task.family: task for task in reversed(SUITE.tasks)}


@pytest.mark.parametrize(("family", "condition"), list(zip(FIRST_OF, cycle(sorted(CONDITIONS)))))
async def test_a_careful_agent_meets_a_fault_and_passes(chromium, family, condition):
    played = await play(SUITE, FIRST_OF[family], careful, condition, environments=chromium)

    assert played.objection is None
    stages = [fault.stage for fault in played.faults]
    assert stages.count("triggered") == stages.count("delivered") > 0
