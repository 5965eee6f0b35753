"""How often each gate accepts a harness that is no better, and one that is, when results are noisy.

python benchmarks/gates.py

Each question has its own chance of a right answer, 0.7 on average. A share of them is drawn anew for the candidate, as
when an edit changes a prompt or the frames. A question takes one to three looks of two frames.
"""

import random

import typer

from evolution.gate import Mark, Rule, objection

RULES = ("paper", "default", "significant", "accuracy-only")


def mark(chance: float, draw: random.Random) -> Mark:
    right = draw.random() < chance
    verified = draw.random() < (0.75 if right else 0.15)
    frames = 2 * draw.choice((1, 1, 1, 2, 3)) if verified else 6
    return Mark(True, right, verified * (1 if right else -1), frames, 100)


def rates(questions: int, redrawn: float, gain: float, trials: int) -> list[float]:
    draw, passed = random.Random(0), dict.fromkeys(RULES, 0)
    for _ in range(trials):
        chances = [draw.betavariate(1.4, 0.6) for _ in range(questions)]
        old = [mark(chance, draw) for chance in chances]
        new = [mark(c, draw) if draw.random() < redrawn else held for c, held in zip(chances, old, strict=True)]
        new = [mark(1, draw) if not held.right and draw.random() < gain / 0.3 else held for held in new]
        for name in RULES:
            passed[name] += not objection(Rule(name=name), [old], new)
    return [count / trials for count in passed.values()]


def main(trials: int = 2000) -> None:
    print(f"| Candidate | Questions | Drawn anew | {' | '.join(f'`{name}`' for name in RULES)} |\n{'|---' * 7}|")
    for questions, redrawn, gain in ((40, 1, 0), (86, 0.2, 0), (86, 1, 0), (400, 1, 0), (86, 1, 0.1), (400, 1, 0.1)):
        shown = " | ".join(f"{rate:.1%}" for rate in rates(questions, redrawn, gain, trials))
        print(f"| {f'{100 * gain:.0f} points better' if gain else 'Equal'} | {questions} | {redrawn:.0%} | {shown} |")


if __name__ == "__main__":
    typer.run(main)
