"""Work in other processes and on other machines, through joblib."""

from .cluster import on_cluster
from .shares import core_share, memory_share, torch_threads, within_share
from .tasks import Tasks

__all__ = [
    "Tasks",
    "core_share",
    "memory_share",
    "on_cluster",
    "torch_threads",
    "within_share",
]
