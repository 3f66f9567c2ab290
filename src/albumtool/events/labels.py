"""ML-CUFED's event labels in everyday words."""

import re

_EVERYDAY = {
    "BusinessActivity": "Work event",
    "CasualFamilyGather": "Family gathering",
    "PersonalArtActivity": "Arts and crafts",
    "PersonalMusicActivity": "Making music",
    "PersonalSports": "Doing sports",
    "ReligiousActivity": "Religious event",
    "UrbanTrip": "City trip",
}


def everyday(label: str) -> str:
    """`BeachTrip` becomes `Beach trip`; a label that is not in camel case keeps its spelling."""
    if label in _EVERYDAY:
        return _EVERYDAY[label]
    if re.fullmatch(r"([A-Z][a-z]+)+", label):
        return " ".join(re.findall(r"[A-Z][a-z]+", label)).capitalize()
    return label[:1].upper() + label[1:]
