import datetime
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

class Result:
    @property
    def is_query(self) -> bool: ...
    @property
    def is_deterministic(self) -> bool: ...
    @property
    def is_dry_run(self) -> bool: ...
    def schema_json(self) -> str: ...
    def collect(self) -> object:
        """Runs the query to its end, and returns the capsule of an Arrow stream."""

    def stream(self) -> object:
        """Returns the capsule of an Arrow stream that computes rows as they are read."""

    def started_stream(self) -> object:
        """The same, once the first batch is there. Ctrl-C can end that wait, often the longest."""

    def as_text(self) -> Result: ...

class Session:
    def __init__(self, warehouse: str, settings: Mapping[str, str], /) -> None: ...
    def sql(
        self,
        statement: str,
        named: Mapping[str, str],
        positional: Sequence[str],
        tables: Mapping[str, Result],
        /,
        dry_run: bool = False,
    ) -> Result: ...
    def add_storage_options(self, options: Mapping[str, str], folder: str, /) -> None: ...
    def run_script(
        self,
        script: str,
        named: Mapping[str, str],
        app_id: str | None,
        version: int,
        dry_run: bool,
        /,
    ) -> list[Result]: ...
    def from_arrow(self, stream: object, /) -> Result: ...
    def interrupt(self) -> None: ...

class SourceProgress:
    description: str
    start_offset: dict[str, str]
    end_offset: dict[str, str]
    input_rows: int

class BatchProgress:
    batch_id: int
    start_millis: int
    duration: datetime.timedelta
    sources: list[SourceProgress]
    output_rows: int | None
    skipped: bool

class Query:
    """Its waits do not raise its failure."""

    id: str
    is_active: bool
    is_bounded: bool
    has_failed: bool
    def recent_progress(self) -> list[BatchProgress]: ...
    def raise_failure(self) -> None: ...
    def await_termination(self, seconds: float | None, /) -> bool: ...
    def process_all_available(self) -> None: ...
    def stop(self) -> None: ...

def read_stream(
    session: Session, format: str, source: str, options: Mapping[str, str], /
) -> Result: ...
def read_arrow_stream(
    session: Session, stream: object, options: Mapping[str, str], /
) -> Result: ...
def is_streaming(rows: Result, /) -> bool: ...
def write_stream(
    rows: Result,
    table: str,
    statement: str,
    function: Callable[[Result, int], str | None] | None,
    partition_by: Sequence[str],
    cluster_by: Sequence[str],
    options: Mapping[str, str],
    trigger: str,
    interval: str,
    /,
) -> Query:
    """`function` returns why it failed, or None. `trigger` is continual, available_now or once."""

# include/bayou/cluster.h describes these.
class TaskRunner(Protocol):
    def count_slots(self) -> int: ...
    def run(
        self, plan: bytes, stages: Sequence[Sequence[bytes]], cancelled: Callable[[], bool], /
    ) -> list[bytes]: ...

class ClusterTask:
    def __init__(self, session: Session, plan: bytes, /) -> None: ...
    def receive(self, message: bytes, /) -> None: ...
    def run(self) -> None: ...
    def next(self) -> tuple[int, bytes] | None: ...

def use_cluster(session: Session, runner: TaskRunner, /) -> None: ...
def stage_rows(rows: Result, folder: str, /) -> list[tuple[str, int]]: ...
def open_staged_rows(like: Result, folder: str, files: Sequence[tuple[str, int]], /) -> Result: ...
def split_statements(script: str, /) -> list[str]: ...
def version() -> str: ...
