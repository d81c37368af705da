"""A peer's C on this computer, so that its accuracy is that of the code whose instructions are counted."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from firmfit.trainer.support.arrays import Ints

from ..harness import Predictor

_MAIN = """
    #include <stdint.h>
    #include <stdio.h>
    #include "predictor.h"
    int main(void)
    {
        static record_t hop;

        while (fread(&hop, sizeof hop, 1, stdin) == 1) { printf("%d\\n", PREDICT(&hop)); }
        return 0;
    }
    """


def answers_on_host(predictor: Predictor, windows: NDArray[np.int16]) -> Ints:
    """The windows go end to end, and the answer to each is that of its last hop. No peer looks further back."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "predictor.h").write_text(predictor.source, "utf-8")
        Path(folder, "main.c").write_text(_MAIN, "utf-8")
        subprocess.run(
            ["gcc", "-O2", *predictor.options, "main.c", "-lm", "-o", "main"], cwd=folder, check=True
        )
        printed = subprocess.check_output(Path(folder, "main"), input=windows.tobytes())
    return np.array(printed.split(), dtype=np.int64).reshape(len(windows), -1)[:, -1]
