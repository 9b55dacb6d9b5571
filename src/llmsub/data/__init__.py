"""From files and registered names to instances, with no test sentence among those for training."""

from llmsub.data.downloads import corpus_file
from llmsub.data.lines import read_lines
from llmsub.data.overlap import count_overlap, fingerprints
from llmsub.data.protocols import PROTOCOLS, Protocol
from llmsub.data.sources import TrainingData, load, split_named, stream, training_data

__all__ = [
    "PROTOCOLS",
    "Protocol",
    "TrainingData",
    "corpus_file",
    "count_overlap",
    "fingerprints",
    "load",
    "read_lines",
    "split_named",
    "stream",
    "training_data",
]
