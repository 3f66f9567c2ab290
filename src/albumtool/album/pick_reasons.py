"""What spoke for each pick."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from albumtool.album.album import Album
from albumtool.output.wording import listed
from albumtool.signals.moments import NONE, vocabulary
from albumtool.summary.reasons import Reason, Why
from albumtool.summary.select import GREEDY_PICKS, Choice

_MOST_NAMES = 4
_BEST_SHARE = 0.25


def merits(album: Album, choices: Sequence[Choice], names_people: bool) -> Iterator[list[Reason]]:
    """For each choice, at least one reason that the photos themselves give."""
    picked = np.zeros(len(album.photos), bool)
    picked[[choice.index for choice in choices]] = True
    picks_a_day = Counter(album.days[picked].tolist())
    has_days = len({*album.days.tolist()} - {-1}) > 1
    ranks = np.argsort(np.argsort(-album.appeal, kind="stable"))
    unshown = dict(album.main_people)
    for order, choice in enumerate(choices):
        row, reasons = choice.index, []
        if (moment := album.moments[row]) != NONE:
            reasons.append(Reason(Why.MOMENT, words=vocabulary().names[moment]))
        first_seen = [unshown.pop(person) for person, own in [*unshown.items()] if own[row]]
        if named := people_in(album, row):
            reasons += named if names_people else []
        elif first_seen:
            reasons.append(Reason(Why.MOST_PHOTOGRAPHED, int(first_seen[0].sum())))
        if choice.rivals:
            reasons.append(Reason(Why.BEST_NEAR_COPY, choice.rivals + 1))
        elif choice.stands_for and ranks[row] < ranks[[*choice.stands_for]].min():
            reasons.append(Reason(Why.BEST_OF_ITS_SCENE, len(choice.stands_for) + 1))
        day, taken = album.days[row], album.photos[row].taken
        if has_days and taken and day >= 0 and picks_a_day[day] == 1:
            reasons.append(Reason(Why.ITS_DAY, words=f"{taken.day} {taken:%B}"))
        if len(reasons) < 2 and ranks[row] < _BEST_SHARE * len(ranks) and len(ranks) >= 20:
            best = 5 * (int(ranks[row]) // 5 + 1)
            reasons.append(Reason(Why.AMONG_THE_BEST, best, f"{len(ranks):,}"))
        if not reasons:
            is_alone = (
                order < GREEDY_PICKS and picked[album.near_copies.look_alikes(row)].sum() == 1
            )
            reasons.append(Reason(Why.UNLIKE_THE_OTHERS if is_alone else Why.FILLS_A_PLACE))
        yield reasons


def people_in(album: Album, row: int) -> list[Reason]:
    own = album.faces.within(row)
    persons = album.faces.persons[own][album.faces.is_main[own]].tolist()
    known = (album.known[at] for at in dict.fromkeys(persons) if 0 <= at < len(album.known))
    names = [each.name for each in known if each.name and not each.hidden][:_MOST_NAMES]
    return [Reason(Why.PEOPLE, words=listed(names))] if names else []
