"""A scheduler in this process, which takes all the liberties that bayou/cluster.h allows one."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import bayou
from bayou import _native
from bayou.sql import SparkSession

# Every write goes to the cluster, and the source of a MERGE takes one of the two ways.
STRATEGIES = {
    "broadcast": {"cluster_min_bytes": "1"},
    "shuffle": {"cluster_min_bytes": "1", "cluster_broadcast_bytes": "1"},
}
UTC = {"spark.sql.session.timeZone": "UTC"}

Messages = list[tuple[int, bytes]]


class FakeCluster:
    def __init__(self, warehouse: Path, repeats: bool = True, slots: int = 3) -> None:
        # In another zone, so that a task that ignores the plan's gives itself away.
        settings = {"threads": "2", "spark.sql.session.timeZone": "Asia/Tokyo"}
        self.worker = _native.Session(str(warehouse), settings)
        self._random = random.Random(0)
        self._repeats = repeats
        self._slots = slots
        # The plan and the stages of each job so far.
        self.jobs: list[tuple[bytes, Sequence[Sequence[bytes]]]] = []
        self.after_job: Callable[[], object] = lambda: None

    def count_slots(self) -> int:
        return self._slots

    def run(
        self, plan: bytes, stages: Sequence[Sequence[bytes]], cancelled: Callable[[], bool]
    ) -> list[bytes]:
        self.jobs.append((plan, stages))
        senders: list[list[Messages]] = []
        for tasks in stages:
            inboxes = [[task, *self._collect(senders, n)] for n, task in enumerate(tasks)]
            senders = [
                [self._attempt(plan, inbox) for _ in range(self._count_attempts())]
                for inbox in inboxes
            ]
        self.after_job()
        return self._collect(senders, 0)

    def _count_attempts(self) -> int:
        return self._random.choice([1, 1, 2]) if self._repeats else 1

    def _collect(self, senders: list[list[Messages]], receiver: int) -> list[bytes]:
        """Two receivers may hear from different attempts, as after the loss of an executor."""
        chosen = [self._random.choice(attempts) for attempts in senders]
        return [body for messages in chosen for task, body in messages if task == receiver]

    def _attempt(self, plan: bytes, inbox: list[bytes]) -> Messages:
        task = _native.ClusterTask(self.worker, plan)
        for message in self._random.sample(inbox, len(inbox)):
            task.receive(message)
        task.run()
        return list(iter(task.next, None))


def connect(warehouse: Path, cluster: FakeCluster, strategy: str) -> SparkSession:
    session = bayou.connect(warehouse, settings=UTC | STRATEGIES[strategy])
    _native.use_cluster(session._engine.native(), cluster)
    return session
