from pathlib import Path

from bench.engines import bayou

MEMORY_LIMIT = 1 << 30


class Driver(bayou.Driver):
    def __init__(self, table: Path) -> None:
        super().__init__(table, str(MEMORY_LIMIT))
