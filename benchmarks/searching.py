"""How often search finds the labelled span of a question about one moment.

python benchmarks/searching.py QUESTIONS.jsonl...
"""

from pathlib import Path

import typer

import vidence
from evolution.datasets import load_questions


def main(files: list[Path]) -> None:
    for file in files:
        items = [item for item in load_questions(file).items if item.spans and not {"order", "count"} & {*item.kinds}]
        ranks = []
        for item in items:
            hits = vidence.search(item.question.text, item.video)
            ranks.append(next((n for n, hit in enumerate(hits, 1) if any(map(hit.overlaps, item.spans))), 99))
        print(file, *(f"top {top}: {sum(rank <= top for rank in ranks)}/{len(ranks)}" for top in (1, 3, 5)), sep="  ")


if __name__ == "__main__":
    typer.run(main)
