"""The training methods. Each is a file or folder that gives a `Method`, and a row of `METHODS`."""

from . import additive, network, owod, owod_fitted, rank, trees

# Of settings that are equally good and equally small, the earlier method's wins.
METHODS = {
    "additive": additive.METHOD,
    "owod-fitted": owod_fitted.METHOD,
    "rank": rank.METHOD,
    "owod": owod.METHOD,
    "trees": trees.METHOD,
    "network": network.METHOD,
}
