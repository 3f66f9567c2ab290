"""Name the event in a folder of photos, rank the photos, and pick the few that tell the story."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from albumtool.paths import allow_long_paths as _allow_long_paths

if TYPE_CHECKING:
    from albumtool.api.classify import classify as classify
    from albumtool.api.duplicates import duplicates as duplicates
    from albumtool.api.filters import Filters as Filters
    from albumtool.api.find import find as find
    from albumtool.api.index import index as index
    from albumtool.api.junk import junk as junk
    from albumtool.api.load import LoadedAlbum as LoadedAlbum
    from albumtool.api.load import load as load
    from albumtool.api.options import AlbumSource as AlbumSource
    from albumtool.api.options import Options as Options
    from albumtool.api.options import PathLike as PathLike
    from albumtool.api.organize import organize as organize
    from albumtool.api.rank import rank as rank
    from albumtool.api.scan import scan as scan
    from albumtool.api.summarize import summarize as summarize
    from albumtool.api.verify import verify as verify
    from albumtool.errors import AlbumtoolError as AlbumtoolError
    from albumtool.errors import UsageError as UsageError
    from albumtool.library_results import Event as Event
    from albumtool.library_results import IncompleteCopy as IncompleteCopy
    from albumtool.library_results import Indexing as Indexing
    from albumtool.library_results import Organization as Organization
    from albumtool.missing_copies import MissingCopy as MissingCopy
    from albumtool.missing_copies import Verification as Verification
    from albumtool.missing_copies import WhyMissing as WhyMissing
    from albumtool.photos.metadata.facts import DateSource as DateSource
    from albumtool.photos.metadata.facts import KnownTo as KnownTo
    from albumtool.photos.photo import Omission as Omission
    from albumtool.photos.photo import Photo as Photo
    from albumtool.photos.photo import Video as Video
    from albumtool.progress import Progress as Progress
    from albumtool.results import AlbumResult as AlbumResult
    from albumtool.results import Camera as Camera
    from albumtool.results import Classification as Classification
    from albumtool.results import DuplicateGroup as DuplicateGroup
    from albumtool.results import Duplicates as Duplicates
    from albumtool.results import EventScore as EventScore
    from albumtool.results import FileChange as FileChange
    from albumtool.results import Found as Found
    from albumtool.results import JunkList as JunkList
    from albumtool.results import Match as Match
    from albumtool.results import Pick as Pick
    from albumtool.results import RankedPhoto as RankedPhoto
    from albumtool.results import Ranking as Ranking
    from albumtool.results import Scan as Scan
    from albumtool.results import Summary as Summary
    from albumtool.summary.mixture import Mixture as Mixture
    from albumtool.training.evaluate_events import AlbumScores as AlbumScores
    from albumtool.training.evaluate_events import EventEvaluation as EventEvaluation
    from albumtool.training.evaluate_events import evaluate_events as evaluate_events
    from albumtool.training.evaluate_ranking import Correlations as Correlations
    from albumtool.training.evaluate_ranking import RankingEvaluation as RankingEvaluation
    from albumtool.training.evaluate_ranking import evaluate_ranking as evaluate_ranking
    from albumtool.training.evaluate_summaries import SummaryEvaluation as SummaryEvaluation
    from albumtool.training.evaluate_summaries import evaluate_summaries as evaluate_summaries
    from albumtool.training.events.event_measures import ClassMeasures as ClassMeasures
    from albumtool.training.events.event_measures import Confusion as Confusion
    from albumtool.training.events.event_measures import EventMeasures as EventMeasures
    from albumtool.training.events.recipe import Recipe as Recipe
    from albumtool.training.learn import Learned as Learned
    from albumtool.training.learn import learn as learn
    from albumtool.training.summaries.large_margin import Settings as Settings
    from albumtool.training.summaries.leave_one_out import MethodScore as MethodScore
    from albumtool.training.train import Trained as Trained
    from albumtool.training.train import train as train

__version__ = "0.1.0"

# Imported on first use, so that `albumtool --help` does not wait for numpy.
_HOMES = {
    "api.classify": ["classify"],
    "api.duplicates": ["duplicates"],
    "api.filters": ["Filters"],
    "api.find": ["find"],
    "api.index": ["index"],
    "api.junk": ["junk"],
    "api.load": ["LoadedAlbum", "load"],
    "api.options": ["AlbumSource", "Options", "PathLike"],
    "api.organize": ["organize"],
    "api.rank": ["rank"],
    "api.scan": ["scan"],
    "api.summarize": ["summarize"],
    "api.verify": ["verify"],
    "errors": ["AlbumtoolError", "UsageError"],
    "library_results": ["Event", "IncompleteCopy", "Indexing", "Organization"],
    "missing_copies": ["MissingCopy", "Verification", "WhyMissing"],
    "photos.metadata.facts": ["DateSource", "KnownTo"],
    "photos.photo": ["Omission", "Photo", "Video"],
    "progress": ["Progress"],
    "results": [
        "AlbumResult",
        "Camera",
        "Classification",
        "DuplicateGroup",
        "Duplicates",
        "EventScore",
        "FileChange",
        "Found",
        "JunkList",
        "Match",
        "Pick",
        "RankedPhoto",
        "Ranking",
        "Scan",
        "Summary",
    ],
    "summary.mixture": ["Mixture"],
    "training.evaluate_events": ["AlbumScores", "EventEvaluation", "evaluate_events"],
    "training.evaluate_ranking": ["Correlations", "RankingEvaluation", "evaluate_ranking"],
    "training.evaluate_summaries": ["SummaryEvaluation", "evaluate_summaries"],
    "training.events.event_measures": ["ClassMeasures", "Confusion", "EventMeasures"],
    "training.events.recipe": ["Recipe"],
    "training.learn": ["Learned", "learn"],
    "training.summaries.large_margin": ["Settings"],
    "training.summaries.leave_one_out": ["MethodScore"],
    "training.train": ["Trained", "train"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}

_allow_long_paths()

if not TYPE_CHECKING:
    __all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'albumtool' has no attribute {name!r}")
    return getattr(import_module(f"albumtool.{_HOME_OF[name]}"), name)
