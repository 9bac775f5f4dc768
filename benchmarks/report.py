"""What a benchmark returns, and how it is printed."""

import statistics
from dataclasses import dataclass

_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))


@dataclass(frozen=True)
class Figure:
    """Two times from one run, in seconds. Their ratio is the result."""

    name: str
    ours: float
    baseline: float
    # A target: for our time over the baseline's, or for our speed over the baseline's.
    time_at_most: float | None = None
    speed_at_least: float | None = None

    @property
    def speed(self) -> float:
        return self.baseline / self.ours

    @property
    def least_speed(self) -> float | None:
        return 1 / self.time_at_most if self.time_at_most else self.speed_at_least

    @property
    def missed(self) -> bool:
        return self.speed < (self.least_speed or 0)


def geometric_mean(figures: list[Figure], speed_at_least: float | None = None) -> Figure:
    ours = statistics.geometric_mean(figure.ours for figure in figures)
    baseline = statistics.geometric_mean(figure.baseline for figure in figures)
    return Figure("Geometric mean", ours, baseline, speed_at_least=speed_at_least)


def duration(seconds: float) -> str:
    size, unit = next((pair for pair in _UNITS if seconds >= pair[0]), _UNITS[-1])
    return f"{seconds / size:.3g} {unit}".replace("1e+03", "1000")


def _row(figure: Figure) -> str:
    if figure.time_at_most:
        ratio, target = f"{1 / figure.speed:.2f}x its time", f"at most {figure.time_at_most:g}"
    else:
        ratio = f"{figure.speed:.2f}x its speed"
        target = f"at least {figure.speed_at_least:g}" if figure.speed_at_least else ""
    target += ", **missed**" if figure.missed else ""
    cells = (figure.name, duration(figure.ours), duration(figure.baseline), ratio, target)
    return f"| {' | '.join(cells)} |"


def table(figures: list[Figure], baseline: str) -> str:
    """In Markdown. `baseline` names the other side."""
    head = [f"| Case | chipstar | {baseline} | Ratio | Target |", "|---|---|---|---|---|"]
    return "\n".join([*head, *map(_row, figures)])


@dataclass(frozen=True)
class Section:
    title: str
    baseline: str
    figures: list[Figure]
    note: str = ""

    @property
    def heading(self) -> str:
        return f"{self.title} (baseline: {self.baseline})"

    def markdown(self) -> str:
        parts = [f"### {self.heading}", table(self.figures, self.baseline), self.note]
        return "\n\n".join(filter(None, parts)) + "\n"
