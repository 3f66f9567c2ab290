"""Why a photo was picked, in everyday words."""

from albumtool.summary.reasons import Why

_WORDS = {
    Why.KEPT: "you chose to keep it",
    Why.LAST_LEFT: "no other photos were left to choose from",
    Why.MARKED: "you starred it or made it a favourite",
    Why.FITS_SUBJECT: "it fits the subject that you asked for",
    Why.APPEAL: "one of the best-looking photos",
    Why.ATTENTION: "a key moment of the event",
    Why.ONLY_OF_ITS_DAY: "the only pick from its day",
    Why.BEST_NEAR_COPY: "best of {} near-identical shots",
    Why.REPRESENTS: "chosen over {} similar photos",
    Why.ADDS_MOST: "it shows something that the other picks do not",
}


def reason_in_words(why: Why, photos: int) -> str:
    return _WORDS[why].format(photos)
