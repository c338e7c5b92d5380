"""Inspect AI's own ReAct agent, with its default log and no display. It runs in an environment of its own."""

import json
import sys

from inspect_ai import Task, eval
from inspect_ai.agent import AgentSubmit, react
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import includes
from inspect_ai.tool import Tool, tool

from benchmarks import orders


@tool
def look_up() -> Tool:
    async def execute(order: int) -> str:
        """Look an order up.

        Args:
            order: The number of the order.
        """
        return orders.look_up(order)

    return execute


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    task = Task(
        dataset=[Sample(goal, target=job["answer"]) for goal in job["goals"]],
        solver=react(prompt=job["instructions"], tools=[look_up()], submit=AgentSubmit(name="finish")),
        scorer=includes(),
    )
    model = get_model(f"openai-api/bench/{job['model']}", base_url=job["url"], api_key="none")
    (log,) = eval(task, model, max_connections=job["concurrency"], log_dir=job["folder"], display="none")
    if log.status != "success":
        sys.exit(f"The evaluation failed: {log.error}")
