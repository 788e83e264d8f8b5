"""Trials, as tables. A machine's speed drifts, so a ratio is taken within each round, and never across them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from statistics import median

from lab.bench.costs import Costs
from lab.bench.trials import Trial
from lab.tables import table

NEGLIGIBLE = 0.005


def report(results: Mapping[str, Sequence[Trial]]) -> str:
    """The first contender is the one that the others are compared with."""
    baseline_name, baseline = next(iter(results.items()))
    rates = [
        [
            name,
            spread([trial.rate for trial in trials], ".0f"),
            spread([trial.rate / rival.rate for trial, rival in zip(trials, baseline, strict=True)], ".2f"),
        ]
        for name, trials in results.items()
    ]
    return "\n\n".join(
        [
            table(["Median (least to most)", "Pods a second", f"Against {baseline_name}"], rates),
            _breakdown("API writes a pod", results, lambda costs: costs.writes),
            _breakdown("CPU ms a pod", results, lambda costs: costs.cpu_milliseconds),
        ]
    )


def spread(values: Sequence[float], style: str) -> str:
    return f"{median(values):{style}} ({min(values):{style}} to {max(values):{style}})"


def _breakdown(title: str, results: Mapping[str, Sequence[Trial]], cost: Callable[[Costs], Counter[str]]) -> str:
    def per_pod(amount: Callable[[Counter[str]], int]) -> list[float]:
        return [median(amount(cost(trial.costs)) / trial.pods for trial in trials) for trials in results.values()]

    parts = sorted({part for trials in results.values() for trial in trials for part in cost(trial.costs)})
    rows = {part: per_pod(itemgetter(part)) for part in parts} | {"all": per_pod(Counter.total)}
    return table(
        [title, *results],
        [[part, *(f"{value:.2f}" for value in values)] for part, values in rows.items() if max(values) >= NEGLIGIBLE],
    )
