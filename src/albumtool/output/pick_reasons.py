"""Why a photo was picked, in everyday words."""

from albumtool.summary.reasons import Reason, Why

_WORDS = {
    Why.KEPT: "You chose to keep it",
    Why.STARS: "You gave it {number} stars",
    Why.FAVOURITE: "One of your favourites",
    Why.FITS_SUBJECT: "Shows {words}",
    Why.MOMENT: "{words}",
    Why.PEOPLE: "With {words}",
    Why.MOST_PHOTOGRAPHED: "With someone who is in {number:,} photos",
    Why.BEST_NEAR_COPY: "Best of {number:,} similar shots",
    Why.BEST_OF_ITS_SCENE: "Best of {number:,} photos of this scene",
    Why.ITS_DAY: "Stands for {words}",
    Why.ITS_EVENT: "From an event of {number:,} photos{words}",
    Why.AMONG_THE_BEST: "Among the best {number:,} of {words}",
    Why.UNLIKE_THE_OTHERS: "Shows what no other pick does",
    Why.FILLS_A_PLACE: "The best of what was left",
}


def reason_in_words(reason: Reason) -> str:
    return _WORDS[reason.why].format(number=reason.number, words=reason.words)
