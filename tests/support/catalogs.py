"""Looking at how a folder was read."""

from support.pictures import catalogue

from albumtool.progress import Progress


class Warnings(Progress):
    def __init__(self):
        self.messages = []

    def warn(self, message):
        self.messages.append(message)


def shots(folder):
    """Each photo's name with its companions' names, having checked that no file is lost."""
    catalog = catalogue(folder)
    accounted = [path for photo in catalog.photos for path in (photo.path, *photo.companions)]
    accounted += [each.path for each in catalog.skipped + catalog.left_out]
    assert sorted(accounted) == sorted(path for path in folder.rglob("*") if path.is_file())
    return {photo.path.name: {path.name for path in photo.companions} for photo in catalog.photos}
