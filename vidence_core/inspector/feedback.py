"""What an inspector may tell a harness. It picks from this list, so its feedback cannot carry an answer."""

from typing import Literal

Lack = Literal["elsewhere", "earlier", "later", "detail", "motion", "words", "more", "unclear"]
FEEDBACK: dict[Lack, str] = {
    "elsewhere": "These spans do not show what the question is about. Look elsewhere.",
    "earlier": "The deciding moment seems to come before these spans.",
    "later": "The deciding moment seems to come after these spans.",
    "detail": "The scene fits, but the detail is too small. Crop it or raise the resolution.",
    "motion": "The scene fits, but the deciding moment falls between the frames. Take them closer together.",
    "words": "The question turns on speech or on-screen text that the evidence does not hold.",
    "more": "The question needs further moments beside these, in the same look.",
    "unclear": "The spans may be related, but they do not settle the question.",
}
