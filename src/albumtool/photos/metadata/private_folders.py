"""The folders that keep what was hidden, locked or deleted."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from albumtool.photos.metadata.facts import Facts
from albumtool.photos.metadata.icloud import DETAILS
from albumtool.photos.metadata.surroundings import Finding, Findings, Subject, Surroundings
from albumtool.photos.names import MANIFEST_NAME, PRIVATE_FOLDER
from albumtool.system.paths import real_path
from albumtool.system.spelling import lowered

_HIDDEN, _DELETED, _NO_MEDIA = Facts(hidden=True), Facts(deleted=True), Facts(no_media=True)


def _named(facts: Facts, names: str) -> dict[str, Facts]:
    return dict.fromkeys(lowered(names).split(", "), facts)


# Only an export has a folder of such a name.
_ANYWHERE = _named(
    _HIDDEN,
    "locked folder, gesperrter ordner, dossier verrouillé, carpeta bloqueada, carpeta privada, "
    "cartella protetta, cartella bloccata, pasta trancada, pasta bloqueada, vergrendelde map, "
    "folder zablokowany, zablokowany folder, låst mapp, låst mappe, lukittu kansio, "
    "uzamčená složka, uzamknutý priečinok, zárolt mappa, dosar blocat, kilitli klasör, "
    "κλειδωμένος φάκελος, заблокована папка, заключена папка, zaključana mapa, folder terkunci, "
    "thư mục đã khóa, thư mục đã khoá, โฟลเดอร์ที่ล็อก, ロックされたフォルダ, 잠긴 폴더, "
    "已锁定的文件夹, 已上鎖的資料夾, 已鎖定的資料夾",
) | _named(
    _DELETED,
    "recently deleted, zuletzt gelöscht, supprimés récemment, eliminado recientemente, "
    "eliminati di recente, recent verwijderd, apagados recentemente, ostatnio usunięte, "
    "senast raderade, недавно удаленные, 最近削除した項目, 最近删除, 최근 삭제된 항목",
)
_IN_AN_EXPORT = _named(
    _HIDDEN,
    "hidden, ausgeblendet, masqués, masquées, oculto, ocultas, nascosti, verborgen, "
    "pasta segura, pasta protegida, carpeta protegida, личная папка, защищенная папка",
) | _named(
    _DELETED,
    "trash, bin, papierkorb, corbeille, papelera, paperera, cestino, prullenbak, lixeira, lixo, "
    "kosz, koš, kôš, kuka, papperskorg, papperskorgen, papirkurv, roskakori, coș de gunoi, "
    "çöp kutusu, корзина, кошик, кошче, κάδος, otpad, sampah, thùng rác, ถังขยะ, ゴミ箱, 휴지통, "
    "回收站, 垃圾桶",
)
_EXPORT = re.compile(r"takeout|google[ _]?(?:ph|f)oto|icloud|apple[ _]?(?:ph|f)otos|photos export")
_BESIDE_PRIVATE = re.compile(r"\d{4}-\d\d\b.*|Everyday|Undated|Screenshots and receipts", re.DOTALL)


def read(around: Surroundings) -> Findings:
    def is_export(folder: Path) -> bool:
        beside = (*around.names_in(folder), *around.names_in(folder / "Photos"))
        is_named = any(_EXPORT.match(lowered(part)) for part in folder.parts[-3:])
        return is_named or any(map(DETAILS.fullmatch, beside))

    def is_output(folder: Path) -> bool:
        has_manifest = os.path.exists(folder / MANIFEST_NAME)
        return has_manifest or any(map(_BESIDE_PRIVATE.fullmatch, around.names_in(folder)))

    @cache
    def own_marks(folder: Path) -> frozenset[Facts]:
        name, outer = lowered(folder.name), folder.parent
        found = {_NO_MEDIA} if os.path.lexists(folder / ".nomedia") else set()
        # albumtool's has its photos directly in it. A camera's, or a home folder's, has not.
        if folder.name == PRIVATE_FOLDER and (folder in around.folders or is_output(outer)):
            found.add(_HIDDEN)
        if name in _ANYWHERE or (name in _IN_AN_EXPORT and is_export(outer)):
            found.add(_ANYWHERE.get(name) or _IN_AN_EXPORT[name])
        return frozenset(found)

    @cache
    def marks(folder: Path) -> set[Facts]:
        """By the way to it, and by where a link on that way leads."""
        real = Path(real_path(folder))
        return set().union(*map(own_marks, {folder, *folder.parents, real, *real.parents}))

    for folder, subjects in around.folders.items():
        said = marks(folder).union(_of_all_sidecars(subjects, around))
        if said - marks(folder) and not is_export(folder.parent):
            said = marks(folder)
        if not (said or around.other_names):
            continue
        for subject in subjects:
            others = around.other_names.get(subject.path, ())
            is_hidden = others and any(_HIDDEN in marks(p.absolute().parent) for p in others)
            yield from (Finding(subject, f) for f in (said | {_HIDDEN} if is_hidden else said))


def _of_all_sidecars(subjects: Sequence[Subject], around: Surroundings) -> Iterator[Facts]:
    """In any language, Takeout's Locked Folder and bin hold only photos whose sidecars say so."""
    records = [f for each in subjects for f in around.sidecars(each) if f.trashed is not None]
    if records and all(facts.hidden for facts in records):
        yield _HIDDEN
    if records and all(facts.trashed for facts in records):
        yield _DELETED
