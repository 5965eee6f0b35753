"""trl's GRPO, on whole episodes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched
from statistics import fmean
from typing import Any

import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from vidence_core.models.runtime import Tokenizer
from vidence_core.workers import Workers

from ..datasets import Item
from ..metrics import MEASURES, values
from ..trial import Trial
from .episodes import Episode, played
from .policy import Policy, Turn, log_probabilities
from .reward import Reward

WATCHED = ("accuracy", "verified_accuracy", "strict_g_t", "mean_frames")


class EpisodeTrainer(GRPOTrainer):  # type: ignore[misc]
    """trl takes an episode as one sequence with a mask, and would score each token given all those before it.

    The harness builds every turn's prompt afresh, so the planner never sees an earlier turn as it stood. One method is
    therefore replaced, to score each reply given its own prompt, as it was sampled.
    """

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        config: GRPOConfig,
        items: Sequence[Item],
        trial: Trial,
        reward: Reward,
        workers: Workers,
    ):
        self.items, self.trial, self.reward, self.workers = {item.id: item for item in items}, trial, reward, workers
        self.shared_tokenizer, self.edge = Tokenizer(tokenizer), [tokenizer.eos_token_id]
        self.episodes: list[Episode] = []
        self.earned: list[float | None] = []
        super().__init__(
            model,
            self.rewards,
            config,
            train_dataset=Dataset.from_dict({"prompt": list(self.items)}),
            processing_class=tokenizer,
            rollout_func=lambda ids, _: self.rollouts(ids),
        )

    def rollouts(self, ids: list[str]) -> dict[str, Any]:
        model = self.accelerator.unwrap_model(self.model).eval()
        items = [self.items[id_] for id_ in ids]
        episodes = played(items, partial(Policy, model, self.shared_tokenizer, {}), self.trial, self.workers)
        model.train()
        self.earned = [self.reward.of(episode.result) for episode in episodes]
        # Equal rewards give no advantage, so such a group's turns are not worth a pass of the model.
        telling = [len(set(group) - {None}) > 1 for group in batched(self.earned, self.num_generations, strict=True)]
        self.episodes = [
            e if telling[n // self.num_generations] else replace(e, turns=[]) for n, e in enumerate(episodes)
        ]
        return {  # trl takes no empty sequence, and an episode may have no turn.
            "prompt_ids": [self.edge for _ in self.episodes],
            "completion_ids": [episode.tokens + self.edge for episode in self.episodes],
            "env_mask": [[*episode.mask, 0] for episode in self.episodes],
            "logprobs": None,
        }

    def rewards(self, log_metric: Callable[[str, float], None], **_: Any) -> list[float | None]:
        results = [episode.result for episode in self.episodes]
        for name in WATCHED:
            if held := values(MEASURES[name], results):
                log_metric(name, fmean(held))
        return self.earned

    def _get_per_token_logps_and_entropies(
        self,
        model: Any,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        logits_to_keep: int,
        batch_size: int | None = None,
        **_: Any,
    ) -> tuple[torch.Tensor, torch.Tensor, None]:
        by_tokens = {tuple(episode.tokens): episode for episode in self.episodes}  # trl has shuffled them.
        rows = zip(input_ids, attention_mask.bool(), strict=True)
        episodes = [by_tokens[tuple(ids[real].tolist()[1:-1])] for ids, real in rows]
        batches = batched(episodes, batch_size or len(episodes), strict=False)
        scores = torch.cat([self._scores(model, batch, logits_to_keep) for batch in batches])
        return scores, -scores.detach(), None  # The surprise of a sampled token estimates the entropy.

    def _scores(self, model: Any, episodes: Sequence[Episode], width: int) -> torch.Tensor:
        """A row for each episode, with the log-probabilities of the planner's tokens in their places."""
        filler = Turn(tuple(self.edge), tuple(self.edge))  # Gives even a batch with no turn a gradient, of zero.
        turns = list(dict.fromkeys(turn for episode in episodes for turn in episode.turns)) or [filler]
        with self.accelerator.autocast():
            scored = dict(zip(turns, log_probabilities(model, turns, self.accelerator.device), strict=True))
        rows = (0 * scored[turns[0]].sum()).repeat(len(episodes), width)
        for row, episode in enumerate(episodes):
            if episode.turns:
                places = [place for place, own in enumerate(episode.mask) if own]
                rows[row, places] = torch.cat([scored[turn] for turn in episode.turns])
        return rows
