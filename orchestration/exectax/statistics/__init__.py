"""Intervals and paired comparisons, as docs/methods.md describes them.

The last axis of an array runs over clusters. Any axes before it hold separate samples. NaN is unknown.
"""
