"""Draws the benchmark's results as SVG: how many times as fast as the fastest peer bayou is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from bench.report import JobResult, mode_name

WIDTH = 720
LABELS = 150
TOP = 56
BAR = 11
ROW = 2 * BAR + 9
# Longer bars are cut, so that the short ones stay legible.
LONGEST_RATIO = 16
UNIT = (WIDTH - LABELS - 60) / LONGEST_RATIO
COLOURS = {False: "#1f6f8b", True: "#e08e2b"}


def _text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(content)}</text>'


def _box(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR}" fill="{colour}"/>'


def _row(result: JobResult, top: float) -> Iterator[str]:
    yield _text(LABELS - 8, top + BAR + 4, result.job.name, "end")
    for vectors, colour in COLOURS.items():
        if (ratio := result.ratio(vectors)) is not None:
            y, width = top + vectors * BAR, min(ratio, LONGEST_RATIO) * UNIT
            yield _box(LABELS, y, width, colour)
            yield _text(LABELS + width + 4, y + BAR - 1, f"{ratio:.1f}x")


def svg(results: Sequence[JobResult], title: str) -> str:
    results = [result for result in results if result.ratio(vectors=False) is not None]
    height = TOP + len(results) * ROW + 16
    even = LABELS + UNIT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}"'
        ' font-family="sans-serif" font-size="11">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        _text(LABELS, 20, f"Times as fast as the fastest peer. {title}"),
    ]
    for vectors, colour in COLOURS.items():
        x = LABELS + vectors * 130
        parts += [_box(x, 32, BAR, colour), _text(x + BAR + 4, 42, mode_name(vectors))]
    for number, result in enumerate(results):
        parts += _row(result, TOP + number * ROW)
    parts += [
        f'<path d="M{even:.0f} {TOP - 4} V{height - 20}" stroke="black" stroke-dasharray="2"/>',
        _text(even, height - 8, "the peer", "middle"),
        "</svg>",
    ]
    return "\n".join(parts) + "\n"
