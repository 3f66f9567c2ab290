"""Why a photo was picked, in everyday words."""

from albumtool.output.wording import counted
from albumtool.photos.photo import Photo
from albumtool.summary.reasons import Reason, Why

_WORDS = {
    Why.KEPT: "You chose to keep it",
    Why.STARS: "You gave it {stars}",
    Why.FAVOURITE: "One of your favourites",
    Why.FITS_SUBJECT: "Shows {about}",
    Why.BEST_NEAR_COPY: "Best of {number} similar shots",
    Why.ONLY_OF_ITS_DAY: "The only photo of {day}",
}


def reason_in_words(reason: Reason, photo: Photo, about: str | None) -> str:
    day = photo.taken and f"{photo.taken.day} {photo.taken:%B}"
    stars = counted(reason.number, "star")
    return _WORDS[reason.why].format(stars=stars, number=reason.number, about=about, day=day)
