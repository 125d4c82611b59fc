"""Work in other processes and on other machines, through joblib."""

from .cluster import on_cluster
from .shares import core_share, limit_threads, memory_share, within_share
from .tasks import Tasks

__all__ = [
    "Tasks",
    "core_share",
    "limit_threads",
    "memory_share",
    "on_cluster",
    "within_share",
]
