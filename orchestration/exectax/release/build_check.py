"""The first half of the gate: dbt built every model, and passed every data test, on the rows that are loaded now."""

from exectax.release.dbt import project_hash
from exectax.release.gate import GateError, show_rows
from exectax.release.project import Project
from exectax.release.reuse import recipe
from exectax.release.warehouse import Connection, literal, loaded_at

_PASSED = {"success", "pass", "warn"}


def require_passed_build(connection: Connection, project: Project) -> None:
    if not loaded_at(connection):
        raise GateError(["The raw logs have not been loaded. Run `exectax publish`."])
    if connection.execute(f"from state.run where recipe != {literal(recipe())}").fetchone():
        raise GateError(["The dbt project or exectax has changed since the load. Run `exectax publish`."])
    results = connection.execute(
        f"select node, status, message, query from state.build where project = {literal(project_hash())} order by node"
    ).fetchall()
    failures = [
        f"dbt {_name(node)}: {message}{show_rows(connection, query) if query else ''}"
        for node, status, message, query in results
        if status not in _PASSED and status != "skipped"
    ]
    if failures:
        raise GateError(failures)
    if unproven := sorted(project.nodes - {node for node, status, *_ in results if status in _PASSED}):
        raise GateError(
            [
                f"{len(unproven)} of dbt's {len(project.nodes)} models and tests have not run since the raw logs were "
                f"loaded, such as the {_name(unproven[0])}. Run `exectax publish`."
            ]
        )


def _name(node: str) -> str:
    kind, _, name, *_ = node.split(".")
    return f"{kind} {name}"
