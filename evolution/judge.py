"""The judge: whether a free-form answer means the true one, and whether the tools' outputs support an answer."""

import re

from vidence_core.answer import Answer, Cost
from vidence_core.errors import Unusable
from vidence_core.index.words import terms
from vidence_core.models.chat import Chosen
from vidence_core.settings import Settings

from .datasets import Item

_SAME = {
    "endpoint": "Question: {question}\nReference answer: {truth}\nCandidate answer: {given}\n\n"
    "Does the candidate answer mean the same as the reference answer?",
    # Flan-T5 errs far less when asked as in its training on entailment.
    "embedded": "Premise: {question} {given}.\n\nHypothesis: {truth}.\n\nDoes the premise entail the hypothesis?",
}
_SUPPORTED = {
    "endpoint": '{outputs}\n\nBased on the text above, is it true that the answer to "{question}" is "{given}"?',
    # Asked that, Flan-T5 always says no.
    "embedded": 'Text: {outputs}\n\nDoes the text mention "{given}"?',
}
_ROOM = {"embedded": 900, "endpoint": 24_000}


class Judge:
    """The judge of one question, and what it has cost."""

    def __init__(self, settings: Settings):
        self.settings, self.role, self.cost = settings, settings.judge_in_force, Cost()
        self.place = "endpoint" if self.role.base_url else "embedded"

    def right(self, item: Item, given: str | None) -> bool:
        if not (given and item.truth and item.answerable):
            return False
        return given == item.truth if item.question.options else self.agrees(item.question.text, item.truth, given)

    def agrees(self, question: str, truth: str, given: str) -> bool:
        if bare(given) == bare(truth):
            return True
        verdict = self._yes(_SAME[self.place].format(question=question, truth=truth, given=given))
        if verdict is None:
            raise Unusable("The judge said neither yes nor no. Use a stronger model.")
        return verdict

    def supports(self, answer: Answer) -> bool | None:
        """None if there is no answer, or if frames went straight to the model that answered and left no text."""
        if not answer.given or answer.agent == "uniform":
            return None
        if answer.status == "verified" and answer.agent in ("sealed", "oracle"):
            return True  # The answer is itself the output of a tool, the inspector.
        wanted = terms(f"{answer.question} {answer.given}")
        outputs = sorted(dict.fromkeys(_outputs(answer)), key=lambda output: -len(wanted & terms(output)))
        text = "\n".join(outputs)[: _ROOM[self.place]]
        asked = _SUPPORTED[self.place].format(outputs=text, question=answer.question, given=answer.given)
        return bool(text) and self._yes(asked)

    def _yes(self, prompt: str) -> bool | None:
        chosen = self._asked(prompt)
        self.cost.tokens += chosen.tokens
        self.cost.calls += 1
        return None if chosen.place is None and self.role.base_url else chosen.place == 0

    def _asked(self, prompt: str) -> Chosen:
        if self.role.base_url:
            from vidence_core.models.endpoint import Endpoint

            name = "judge" if self.settings.judge else "planner"
            return Endpoint(name, self.role, self.settings).choose([prompt], ["Yes", "No"])
        from vidence_core.models.reader import Reader

        return Reader(self.role.model, self.settings).yes_or_no(f"{prompt} Yes or no?")


def bare(text: str) -> list[str]:
    """A free-form answer without case, closing punctuation or a leading article."""
    return re.sub(r"^(?:an?|the) ", "", text.strip().casefold().rstrip(".!")).split()


def _outputs(answer: Answer) -> list[str]:
    """The words that the tools gave, without the planner's own."""
    outputs = []
    for citation in answer.deciding:
        outputs.append(" ".join(line.attributed for line in citation.speech))
        outputs.append(" / ".join(line.attributed for line in citation.screen_text))
    for step in answer.trace:
        if step.result and not step.tool.startswith("planner"):
            outputs += [held.get("text", "") for held in step.result.get("hits", [])]
            outputs.append(" ".join(line["text"] for line in step.result.get("lines", [])))
            outputs.append(step.result.get("text", ""))
            outputs += step.result.get("feedback", "").split("\n") if answer.agent == "coupled" else []
    return [output for output in outputs if output.strip()]
