"""Groups of similar answers, the order in which to grade them, and suggested scores.

Importing this package loads neither scikit-learn nor torch: the functions that need them do.
"""

from clustering.encoders import ENCODERS, Encoder
from clustering.errors import ClusteringError, EncoderUnavailable, NeedMoreScores
from clustering.finetuning import fine_tune, training_answers
from clustering.groups import Clustering, cluster
from clustering.measures import Measures, measure
from clustering.partition import ALGORITHMS
from clustering.question import Question
from clustering.suggestions import Suggestions, suggest

__all__ = [
    "ALGORITHMS",
    "ENCODERS",
    "Clustering",
    "ClusteringError",
    "Encoder",
    "EncoderUnavailable",
    "Measures",
    "NeedMoreScores",
    "Question",
    "Suggestions",
    "cluster",
    "fine_tune",
    "measure",
    "suggest",
    "training_answers",
]
