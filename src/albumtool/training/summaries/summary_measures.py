"""How close a summary is to the references: V-ROUGE, agreement and ranking."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from albumtool.arrays import Floats
from albumtool.summary.functions import Coverage

References = Sequence[Sequence[int]]

PRUNING_LEVEL = 0.1


def v_rouge(words: Floats, references: References) -> Coverage:
    """Equation 2: r(A) = sum_S sum_w min(c_w(A), c_w(S)) / sum_S sum_w c_w(S).

    S are the references and w the words. Monotone and submodular, and 1 for the whole album.
    """
    counts = np.stack([words[list(reference)].sum(axis=0) for reference in references])
    present = counts > 1e-9
    amounts = words[:, np.nonzero(present)[1]] / counts[present]
    return Coverage(amounts, counts[present] / counts.sum(), "capped")


def random_summaries(photos: int, k: int, seed: int, count: int = 1000) -> list[list[int]]:
    random = np.random.default_rng(seed)
    return [random.choice(photos, k, replace=False).tolist() for _ in range(count)]


def good_references(words: Floats, references: References, seed: int = 0) -> list[int]:
    """The paper's Algorithm 1: while over a tenth of random summaries beat the worst reference,
    drop it and score again. Returns the positions of those that stay, which is at least one.

    Each is compared with random summaries of its own size, so a short one is not poor for that.
    """
    kept = list(range(len(references)))
    if len(kept) == 1:
        return kept
    wanted = [words[list(reference)].sum(axis=0) for reference in references]

    def matched(summaries: References) -> Floats:
        """(summaries, references): V-ROUGE's numerator. The denominator is the same for all."""
        counts = np.stack([words[list(summary)].sum(axis=0) for summary in summaries])
        return np.stack([np.minimum(counts, one).sum(axis=1) for one in wanted], axis=1)

    own, sizes = matched(references), [len(reference) for reference in references]
    chance = {size: matched(random_summaries(len(words), size, seed)) for size in set(sizes)}
    while len(kept) > 1:
        scores = own[:, kept].sum(axis=1)
        beaten = {
            one: (chance[sizes[one]][:, kept].sum(axis=1) > scores[one]).mean() for one in kept
        }
        worst = max(kept, key=lambda one: (beaten[one], -scores[one]))
        if beaten[worst] <= PRUNING_LEVEL:
            break
        kept.remove(worst)
    return kept


def agreement(albums: Sequence[tuple[Sequence[int], References, int]]) -> float:
    """Photos shared with a reference: 0 for random summaries, 1 for one reference against another.

    Each album is (summary, references, number of photos), and the three counts are averaged over
    albums before scaling. A lone reference is compared with itself.
    """
    counts = []
    for summary, references, size in albums:
        pairs = list(combinations(references, 2)) or [(references[0], references[0])]
        counts.append(
            (
                np.mean([len(set(summary) & set(reference)) for reference in references]),
                np.mean([len(summary) * len(reference) / size for reference in references]),
                np.mean([len(set(first) & set(second)) for first, second in pairs]),
            )
        )
    shared, by_chance, among_references = np.mean(counts, axis=0)
    span = among_references - by_chance
    return float((shared - by_chance) / span) if span > 1e-9 else 0.0


def spearman(first: Floats, second: Floats) -> float:
    """Rank correlation with ties averaged; 0 if either side is constant."""
    a, b = _centred_ranks(first), _centred_ranks(second)
    return float(a @ b / max(float(np.linalg.norm(a) * np.linalg.norm(b)), 1e-12))


def _centred_ranks(values: Floats) -> Floats:
    ordered = np.sort(values)
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return ranks - ranks.mean()
