"""An upper bound on the time of a prediction, from the compiled code.

The code is run on all records at once. Each input's values are divided into cells (`cells`), and a register
holds a constant, an interval per cell of one input, or anything (`values`). Start reading at `paths`.
"""

from .predict import WorstCase as WorstCase
from .program import NoBoundError as NoBoundError
