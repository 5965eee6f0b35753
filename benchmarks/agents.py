"""Every agent on one question file, as a Markdown table.

python benchmarks/agents.py QUESTIONS OUT
"""

from pathlib import Path

import typer

import vidence
from evolution.metrics import MEASURES, stated

AGENTS = [("blind", None), ("uniform", 8), ("uniform", 32), ("coupled", None), ("sealed", None), ("oracle", None)]


def main(questions: Path, out: Path) -> None:
    names = [f"{agent} {frames or ''}".strip() for agent, frames in AGENTS]
    runs = [
        vidence.evaluate(questions, out / name.replace(" ", "-"), agent=agent, frames=frames)
        for name, (agent, frames) in zip(names, AGENTS, strict=True)
    ]
    rows = [["", *(f"`{name}`" for name in names)], ["---"] * (len(runs) + 1)]
    rows += [
        [measure.label, *(stated(run, name) for run in runs)]
        for name, measure in MEASURES.items()
        if any(getattr(run, name) is not None for run in runs)
    ]
    for kind in runs[0].by_kind:
        if count := runs[0].by_kind[kind].counts["accuracy"]:
            rows.append([f"Right, of {count} `{kind}`", *(f"{r.by_kind[kind].accuracy * count:.0f}" for r in runs)])
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    typer.run(main)
