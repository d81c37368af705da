"""The training methods. Each is a file or folder that gives a `Method`, and a row of `METHODS`."""

from . import additive, owod, owod_fitted, rank

METHODS = {
    "rank": rank.METHOD,
    "owod": owod.METHOD,
    "owod-fitted": owod_fitted.METHOD,
    "additive": additive.METHOD,
}
