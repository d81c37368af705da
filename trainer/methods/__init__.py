"""The training methods. Each is one file with a `path` function, and one row of `METHODS`."""

from . import additive, owod, owod_fitted, rank
from .method import Method

METHODS = {
    "rank": Method(rank.path),
    "owod": Method(owod.path, owod.VARIANTS, fewest_features=3, keeps_directions=False),
    "owod-fitted": Method(owod_fitted.path, segments=2),
    "additive": Method(additive.path, additive.VARIANTS),
}
