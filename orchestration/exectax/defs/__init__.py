"""Dagster: assets, partitions, jobs and the schedule. The work itself is done by `runner` and `release`."""
