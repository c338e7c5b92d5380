"""A small benchmark as a user would write it, for tests of the commands."""

import yaml

TOOLS = '''
def order_status(order: int) -> str:
    """Where an order is."""
    return "shipped"
'''


def arm(name, provider, **fields):
    price = {"input": 1, "output": 2}
    return {"name": name, "model": f"openai/{name}", "api_base": provider.url, "price": price} | fields


def write_benchmark(folder, arms, suites=("support",), orders=4, **fields):
    """Each suite has a task for each order, and the answer to three in four is `shipped`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tools.py").write_text(TOOLS)
    answers = [(n, "lost" if n % 4 == 3 else "shipped") for n in range(orders)]
    tasks = [{"id": f"order-{n}", "goal": f"Where is order {n}?", "expect": {"answer": text}} for n, text in answers]
    for suite in suites:
        (folder / f"{suite}.yaml").write_text(yaml.safe_dump({"name": suite, "tools": "./tools.py", "tasks": tasks}))
    benchmark = {"name": "weekly", "suites": [f"./{suite}.yaml" for suite in suites], "arms": arms} | fields
    (folder / "benchmark.yaml").write_text(yaml.safe_dump(benchmark))
    return folder / "benchmark.yaml"
