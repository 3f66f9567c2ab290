"""The folders in which exports keep what was hidden, locked or deleted."""

import re
from functools import cache
from pathlib import Path

from albumtool.photos.metadata.facts import Facts
from albumtool.photos.metadata.icloud import DETAILS
from albumtool.photos.metadata.surroundings import Finding, Findings, Surroundings
from albumtool.photos.names import MANIFEST_NAME, PRIVATE_FOLDER, fold

_HIDDEN, _DELETED = Facts(hidden=True), Facts(deleted=True)


def _named(facts: Facts, names: str) -> dict[str, Facts]:
    return dict.fromkeys(names.split(", "), facts)


# Only an export has a folder of such a name.
_ANYWHERE = _named(
    _HIDDEN,
    "locked folder, gesperrter ordner, dossier verrouillé, carpeta bloqueada, cartella protetta",
) | _named(
    _DELETED,
    "recently deleted, zuletzt gelöscht, supprimés récemment, eliminado recientemente, "
    "eliminati di recente, recent verwijderd",
)
_IN_AN_EXPORT = _named(
    _HIDDEN, "hidden, ausgeblendet, masqués, masquées, oculto, ocultas, nascosti, verborgen"
) | _named(_DELETED, "trash, bin, papierkorb, corbeille, papelera, cestino, prullenbak")
_EXPORT = re.compile(r"takeout|google[ _]?(?:ph|f)oto|icloud|apple[ _]?(?:ph|f)otos|photos export")


def read(around: Surroundings) -> Findings:
    def is_export(folder: Path) -> bool:
        beside = (*around.names_in(folder), *around.names_in(folder / "Photos"))
        is_named = any(_EXPORT.match(fold(part)) for part in folder.parts[-3:])
        return is_named or any(map(DETAILS.fullmatch, beside))

    @cache
    def marks(folder: Path) -> Facts | None:
        name, outer = fold(folder.name), folder.parent
        if folder == outer:
            return None
        if folder.name == PRIVATE_FOLDER and (outer / MANIFEST_NAME).exists():
            return _HIDDEN
        if name in _IN_AN_EXPORT and is_export(outer):
            return _IN_AN_EXPORT[name]
        return _ANYWHERE.get(name) or marks(outer)

    for folder, subjects in around.folders.items():
        if facts := marks(folder):
            yield from (Finding(subject, facts) for subject in subjects)
