"""The offline tools' results, as text for people and as JSON for programs."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from itertools import groupby
from typing import TypeVar

from pydantic.alias_generators import to_camel
from tabulate import tabulate

from yarnkube.core.acl import Identity
from yarnkube.offline.limits import Figure, Limits, percent
from yarnkube.offline.outcomes import SAMPLES, Holding, Service, Summary
from yarnkube.offline.rights import Landing, Standing

BLOCKS = " ▁▂▃▄▅▆▇█"
CHART_ROWS = 4

T = TypeVar("T")


def as_json(value: object) -> str:
    def plain(each: object) -> object:
        if isinstance(each, Figure):
            return each.spelt()
        assert is_dataclass(each)
        return {to_camel(field.name): getattr(each, field.name) for field in fields(each)}

    return json.dumps(value, default=plain, indent=2)


def limits(rows: Sequence[Limits]) -> Iterator[str]:
    for partition, own in groupby(rows, lambda row: row.partition):
        cells = ([row.queue, row.guarantee, row.maximum, row.one_user, row.masters] for row in own)
        yield f"{_partition(partition)}\n{_table(['QUEUE', 'GUARANTEE', 'MAXIMUM', 'ONE USER', 'MASTERS'], cells)}"
    if any(row.guarantee.amounts.keys() - row.guarantee.fractions.keys() for row in rows):
        yield "Amounts are served first, so their siblings' percentages are of what remains. Give the Nodes to see it."


def rights(caller: Identity, landing: Landing, standings: Sequence[Standing]) -> Iterator[str]:
    lines = [f"An application of {caller}"]
    if landing.queue:
        lines.append(f"  lands in {landing.queue} ({landing.rule})")
    lines.append(
        f"  is refused: {landing.refusal}" if landing.refusal else f"  is accepted at priority {landing.priority}"
    )
    yield "\n".join(lines)
    cells = ([each.queue, each.submit, each.administer] for each in standings)
    yield _table(["QUEUE", "MAY SUBMIT", "MAY KILL OTHERS' APPLICATIONS"], cells)


def simulated(summaries: Sequence[Summary]) -> Iterator[str]:
    """With two, a figure that differs reads `first -> second`."""
    yield f"It ended after {_compared(duration(summary.seconds) for summary in summaries)}."
    yield _side_by_side(
        ["QUEUE"],
        [{(each.queue,): each for each in summary.queues} for summary in summaries],
        {
            "FINISHED": lambda each: f"{each.finished}/{each.applications}",
            "WAIT": lambda each: duration(each.wait_median),
            "P95": lambda each: duration(each.wait_p95),
            "LONGEST": lambda each: duration(each.wait_max),
            "TURNAROUND": lambda each: duration(each.turnaround_median),
            "NODE/RACK/ANY": _locality,
            "PREEMPTED": lambda each: str(each.preempted),
            "WORK LOST": lambda each: duration(each.lost_seconds),
        },
    )
    yield _side_by_side(
        ["PARTITION", "QUEUE"],
        [{(each.partition or "default", each.queue): each for each in summary.shares} for summary in summaries],
        {
            "GUARANTEE": lambda each: percent(round(each.guarantee, 3)),
            "MEAN SHARE": lambda each: percent(round(each.mean, 3)),
            "PEAK": lambda each: percent(round(each.peak, 3)),
        },
    )
    for title, summary in zip(_titles(summaries), summaries, strict=True):
        if summary.troubles:
            yield "\n".join(f"{each.application} ({each.times}){title}, {each.what}" for each in summary.troubles)


def charts(summaries: Sequence[Summary]) -> Iterator[str]:
    end = duration(max(summary.seconds for summary in summaries))
    titled = [
        (each, title) for title, summary in zip(_titles(summaries), summaries, strict=True) for each in summary.shares
    ]
    for holding, title in sorted(titled, key=lambda pair: (pair[0].partition, pair[0].queue)):
        heading = f"{_partition(holding.partition)}: {holding.queue}{title}"
        yield "\n".join([heading, *_columns(holding), f"     └{'─' * SAMPLES}", f"      0{end:>{SAMPLES - 1}}"])


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds < 59.95:
        return f"{round(seconds, 1):g}s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02}m"


def _columns(holding: Holding) -> Iterator[str]:
    steps = len(BLOCKS) - 1
    heights = [round(share * CHART_ROWS * steps) for share in holding.over_time]
    for row in reversed(range(CHART_ROWS)):
        cells = "".join(BLOCKS[max(0, min(steps, height - row * steps))] for height in heights)
        yield f"{(row + 1) / CHART_ROWS:4.0%} ┤{cells}".rstrip()


def _titles(summaries: Sequence[Summary]) -> list[str]:
    return [""] if len(summaries) == 1 else [" in the first tree", " in the second tree"]


def _locality(service: Service) -> str:
    counts = service.node_local, service.rack_local, service.off_switch
    return "/".join(f"{100 * count / sum(counts):.0f}" for count in counts) + "%" if any(counts) else "-"


def _side_by_side(
    headings: list[str], runs: Sequence[Mapping[tuple[str, ...], T]], columns: Mapping[str, Callable[[T], str]]
) -> str:
    rows = (
        [*key, *(_compared(cell(run[key]) if key in run else "-" for run in runs) for cell in columns.values())]
        for key in sorted({key for run in runs for key in run})
    )
    return _table([*headings, *columns], rows)


def _compared(figures: Iterable[str]) -> str:
    return " -> ".join(dict.fromkeys(figures))


def _partition(name: str) -> str:
    return f'Partition "{name}"' if name else "Default partition"


def _table(headings: list[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [["-" if cell is None else str(cell) for cell in row] for row in rows]
    return tabulate(cells, headings, tablefmt="plain", disable_numparse=True)
