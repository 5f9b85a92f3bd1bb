"""A hidden Markov model of categorical sequences, fitted by Baum and Welch's EM."""

from dataclasses import dataclass
from typing import Self

import numpy as np

UNSEEN, ENDED = 0, -1  # in a sequence: a step with nothing observed, and the padding after its last step
PSEUDO_COUNT = 0.1  # keeps every chance above zero, so that any later sequence can be scored
TRIAL_STEPS, MOST_STEPS = 15, 500
TOLERANCE = 1e-6  # of the gain in log-likelihood for each observation


@dataclass(frozen=True)
class HiddenMarkov:
    """Sequences are rows of symbols from 1 up. `emission[state, symbol - 1]` is the chance of each."""

    start: np.ndarray
    transition: np.ndarray
    emission: np.ndarray

    @classmethod
    def fit(cls, sequences: np.ndarray, states: int, symbols: int, trials: int = 4) -> tuple[Self, float, bool]:
        """The model, its log-likelihood and whether it converged. The best of some short trials is run to the end."""
        distinct, counts = np.unique(sequences, axis=0, return_counts=True)
        rng, sticky = np.random.default_rng(0), 0.8 * np.eye(states) + 0.2 / states
        guesses = [
            cls(np.full(states, 1 / states), sticky, rng.dirichlet(np.ones(symbols), states)) for _ in range(trials)
        ]
        best, _, _ = max((guess._climb(distinct, counts, TRIAL_STEPS) for guess in guesses), key=lambda it: it[1])
        return best._climb(distinct, counts, MOST_STEPS)

    def last_states(self, sequences: np.ndarray) -> np.ndarray:
        """The chance of each state at each sequence's last step."""
        beliefs, _ = self._forward(self._likelihoods(sequences))
        return beliefs[(sequences != ENDED).sum(axis=1) - 1, :, np.arange(len(sequences))]

    def log_likelihoods(self, sequences: np.ndarray) -> np.ndarray:
        return np.log(self._forward(self._likelihoods(sequences))[1]).sum(axis=0)

    def reordered(self, order: np.ndarray) -> Self:
        return type(self)(self.start[order], self.transition[np.ix_(order, order)], self.emission[order])

    def _likelihoods(self, sequences: np.ndarray) -> np.ndarray:
        """By step, state and sequence."""
        table = np.column_stack([np.ones(len(self.start)), self.emission])
        return np.stack([table.take(step, axis=1) for step in np.maximum(sequences.T, UNSEEN)])

    def _forward(self, likelihoods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        beliefs, evidence = np.empty_like(likelihoods), np.empty_like(likelihoods[:, 0])
        expected = self.start[:, None]
        for step, likelihood in enumerate(likelihoods):
            joint = expected * likelihood
            evidence[step] = joint.sum(axis=0)
            beliefs[step] = joint / evidence[step]
            expected = self.transition.T @ beliefs[step]
        return beliefs, evidence

    def _improved(self, sequences: np.ndarray, counts: np.ndarray) -> tuple[Self, float]:
        """The model after one step of EM, and the log-likelihood before it."""
        likelihoods = self._likelihoods(sequences)
        beliefs, evidence = self._forward(likelihoods)
        moves, future = np.zeros_like(self.transition), np.ones_like(beliefs[0])
        for step in range(len(beliefs) - 1, 0, -1):
            ahead = likelihoods[step] * future / evidence[step]
            moves += (beliefs[step - 1] * (counts * (sequences[:, step] != ENDED))) @ ahead.T
            future = self.transition @ ahead
            beliefs[step - 1] *= future
        beliefs *= counts
        seen, size = np.maximum(sequences.T, UNSEEN).ravel(), self.emission.shape[1] + 1
        emitted = np.array([np.bincount(seen, state.ravel(), size)[1:] for state in beliefs.swapaxes(0, 1)])
        model = type(self)(_shares(beliefs[0].sum(axis=1)), _shares(moves * self.transition), _shares(emitted))
        return model, float(np.log(evidence).sum(axis=0) @ counts)

    def _climb(self, sequences: np.ndarray, counts: np.ndarray, steps: int) -> tuple[Self, float, bool]:
        model, height, enough = self, -np.inf, TOLERANCE * ((sequences > 0).sum(axis=1) @ counts)
        for _ in range(steps):
            following, reached = model._improved(sequences, counts)
            if reached - height < enough:
                return model, reached, True
            model, height = following, reached
        return model, float(model.log_likelihoods(sequences) @ counts), False


def _shares(counts: np.ndarray) -> np.ndarray:
    return (counts + PSEUDO_COUNT) / (counts + PSEUDO_COUNT).sum(axis=-1, keepdims=True)
