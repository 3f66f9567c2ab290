"""How new events join the caption bank.

A few sentences catch only some of an event's photos: the rest land on the bank's own captions.
So an event takes over the kinds that it describes, and borrows the captions that are near it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from albumtool.training.events.caption_bank import Bank, Kind
from albumtool.training.events.events_file import NewEvent
from albumtool.training.events.label_spelling import label_key, places_by_key

Vectors = Mapping[str, NDArray[np.float32]]

# Cosines between meanings, set by reading what seven events matched.
SAME_KIND = 0.58  # from here the event is a narrower name for its nearest kind
SIBLING_SHARE = 0.72  # of that cosine, for the same label's other kinds to go with it
NEAR_CAPTION = 0.25
BORROWED = 10  # captions, at most
RIVALS = 8  # kinds, for each event
_WHITENING_FLOOR = 4  # in mean variances; weaker directions are hardly rescaled


@dataclass(frozen=True)
class Extension:
    bank: Bank
    parents: Mapping[str, str]  # for a new label, the old one whose kinds it took
    changed: tuple[Kind, ...]  # the kinds that are new, or have a new label
    rivals: tuple[Kind, ...]  # the unchanged kinds that are nearest to the new events


def sentences_to_embed(events: Sequence[NewEvent]) -> list[str]:
    return [sentence for event in events for sentence in _described(event)]


def extend_bank(bank: Bank, events: Sequence[NewEvent], vectors: Vectors) -> Extension:
    """`vectors` holds the bank's sentences and `sentences_to_embed`. No sentence or label is lost.

    An event with the name of an old label is one more kind of that label.
    """
    meaning = _meanings(bank, vectors)
    centres = np.stack([_centre(meaning, _described(event)) for event in events])
    kinds = np.stack([_centre(meaning, [*k.decisive * 2, *k.typical]) for k in bank.kinds])
    nearness = centres @ kinds.T  # (events, kinds)
    known = places_by_key(bank.labels)
    old, added = list(bank.kinds), []
    parents: dict[str, str] = {}
    for at, event in enumerate(events):
        place = known.get(label_key(event.name))
        label = event.name if place is None else bank.labels[place]
        order = np.argsort(-nearness[at], kind="stable")
        nearest, parent = nearness[at, order[0]], bank.kinds[order[0]].label
        if place is None and nearest >= SAME_KIND:
            parents |= {label: parent} if parent else {}
            for kind in order[nearness[at, order] >= SIBLING_SHARE * nearest]:
                has_more = sum(other.label == parent for other in old) > 1
                if old[kind].label == parent and has_more and nearness[:, kind].argmax() == at:
                    old[kind] = replace(old[kind], label=label)
        groups = dict.fromkeys(name for kind in order[:2] for name in bank.kinds[kind].ordinary)
        typical = _near_captions(bank, meaning, centres[at])
        same = (bank.kinds[kind].occasion for kind in order if bank.kinds[kind].label == label)
        added.append(Kind(label, event.sentences, typical, tuple(groups), occasion=next(same, "")))
    labels = [*bank.labels, *(kind.label for kind in added), ""]
    in_order = sorted([*old, *added], key=lambda kind: labels.index(kind.label))
    changed = tuple(kind for kind in in_order if kind not in bank.kinds)
    nearest_kinds = [old[kind] for kind in np.argsort(-nearness)[:, :RIVALS].flat]
    rivals = tuple(kind for kind in nearest_kinds if kind in bank.kinds)
    return Extension(replace(bank, kinds=tuple(in_order)), parents, changed, rivals)


def _described(event: NewEvent) -> list[str]:
    return [*event.sentences, f"a photo of {event.name.replace('_', ' ')}"]


def _near_captions(bank: Bank, meaning: Vectors, centre: NDArray[np.float32]) -> tuple[str, ...]:
    """Suggestive of the event, and no proof of another."""
    proofs = {sentence for kind in bank.kinds for sentence in kind.decisive}
    nearness = {s: float(meaning[s] @ centre) for s in bank.sentences if s not in proofs}
    best = sorted(nearness, key=nearness.__getitem__, reverse=True)[:BORROWED]
    return tuple(sentence for sentence in best if nearness[sentence] >= NEAR_CAPTION)


def _meanings(bank: Bank, vectors: Vectors) -> Vectors:
    """Partly whitened: otherwise all that happens on a stage, say, is much the same."""
    captions = np.stack([vectors[sentence] for sentence in bank.sentences])
    variances, directions = np.linalg.eigh(np.cov(captions.T))
    whitening = directions / np.sqrt(variances + _WHITENING_FLOOR * variances.mean())
    rows = ((np.stack([*vectors.values()]) - captions.mean(0)) @ whitening).astype(np.float32)
    return dict(zip(vectors, rows / np.linalg.norm(rows, axis=1, keepdims=True), strict=True))


def _centre(meaning: Vectors, sentences: Sequence[str]) -> NDArray[np.float32]:
    total = np.sum([meaning[sentence] for sentence in sentences], axis=0)
    return total / np.linalg.norm(total)
