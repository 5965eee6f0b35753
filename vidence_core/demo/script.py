"""What the talk shows and says. The lighthouse and its history are made up."""

from dataclasses import dataclass
from typing import Literal

SCENE_SECONDS = 15


@dataclass(frozen=True)
class Scene:
    """A slide, or else the view from the cliff, where something may cross the picture."""

    speech: str
    title: str = ""
    bullets: tuple[str, ...] = ()
    passing: Literal["boat", "balloon"] | None = None


SCENES = (
    Scene(
        "Welcome, everyone. Today I will tell you how we restored the old lighthouse on Gull Point.",
        "Restoring the Gull Point Lighthouse",
        ("A report on three years of work",),
    ),
    Scene("This is the view from the cliff. The tower was built by local fishermen, after a winter of shipwrecks."),
    Scene(
        "Here are a few facts about the building. It is taller than it looks from the harbour.",
        "The tower in numbers",
        ("Height: 42 metres", "Steps to the top: 217", "First lit: 1874"),
    ),
    Scene("When we arrived, the place had been empty for decades. The worst damage to the roof was caused by hail."),
    Scene("We set up a camera to watch the site. Most days, very little happened.", passing="boat"),
    Scene(
        "Money was tight from the start, so we had to choose carefully where to spend it.",
        "Budget",
        ("Roof repairs: $86,000", "New lens: $31,500", "Paint: $4,200"),
    ),
    Scene("The stairs were the hardest job. We rebuilt them in oak, because iron rusts so quickly in the salt air."),
    Scene("The camera also caught one surprise, early on a summer morning.", passing="balloon"),
    Scene(
        "We are open to the public again, and we would love to see you there.",
        "Visit us",
        ("Open Friday to Sunday", "Booking code: GULL-4827"),
    ),
    Scene("That is the whole story. Thank you all for listening, and have a safe journey home."),
)

QUESTIONS: tuple[tuple[str, list[str], str | None], ...] = (
    ("What caused the worst damage to the roof?", [], "hail"),
    ("How much did the new lens cost?", [], "$31,500"),
    ("What colour is the hot air balloon in the sky?", ["Green", "Red", "Purple", "Black"], "Red"),
    ("What breed is the dog that runs along the beach?", ["Poodle", "Collie", "Beagle", "Boxer"], None),
)
"""Each question with its options and its true answer, which is None if the talk does not hold one."""
