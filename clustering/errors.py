class ClusteringError(ValueError):
    """Something the user can mend. The message says what."""


class EncoderUnavailable(ClusteringError):
    """The encoder is not installed, or its model cannot be loaded. The message says how to get it."""


class NeedMoreScores(ClusteringError):
    """Staff must score more answers first."""
