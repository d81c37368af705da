"""Finding each number in a model file's content, to see what follows when one is changed."""

import copy
import operator
from functools import reduce


def places(content, above=()):
    """Of each number, the keys and indices that lead to it."""
    if isinstance(content, dict | list):
        for key in content if isinstance(content, dict) else range(len(content)):
            yield from places(content[key], (*above, key))
    elif type(content) in (int, float):
        yield above


def changed(content, place, change):
    """A copy in which the number at that place has gone through `change`."""
    content = copy.deepcopy(content)
    holder = reduce(operator.getitem, place[:-1], content)
    holder[place[-1]] = change(holder[place[-1]])
    return content
