"""Fitted weights that turn the small models' raw signals into log-odds."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

Signals = Mapping[str, float]
FILE = Path(__file__).with_name("calibration.json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(FILE.read_text("utf-8"))


def weigh(name: str, signals: Signals) -> float:
    weights = WEIGHTS[name]
    return weights.get("bias", 0.0) + sum(weights[signal] * value for signal, value in signals.items())


def chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
