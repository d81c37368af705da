"""An application that pushes samples in blocks of given sizes, and what it must print."""

import subprocess

import numpy as np

from firmfit.codegen.interface import interface_of
from firmfit.codegen.stages import head_of

RESTART = 2**32 - 1  # in place of a block's size
APPLICATION = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "{p}.h"
static void put(long value) {{ const int32_t word = (int32_t)value; fwrite(&word, 4, 1, stdout); }}
int main(void) {{
    {p}_state_t state;
    uint32_t count;
    memset(&state, 0xA5, sizeof state);
    put({self_test});
    while (fread(&count, 4, 1, stdin) == 1) {{
        if (count == {restart}u) {{ {p}_init(&state); continue; }}
        {p}_sample_t *samples = count ? malloc(count * sizeof *samples) : NULL;
        {p}_result_t result;
        for (uint32_t i = 0; i < count; i++) {{
            int32_t values[{channels}];
            if (fread(values, sizeof values, 1, stdin) != 1) {{ return 1; }}
            {assignments}
        }}
        const unsigned windows = {p}_push(&state, samples, count, &result);
        free(samples);
        if (windows != 0) {{
            const {p}_input_t *features = {p}_features(&state);
            put(windows); put(result.{score}); put(result.label); put(result.flags);
            {features}
        }}
    }}
    return 0;
}}
"""


def application(model, self_test=True):
    interface = interface_of(model)
    fields = interface.samples.fields
    return APPLICATION.format(
        p=interface.prefix,
        self_test=f"{interface.prefix}_self_test()" if self_test else 1,
        restart=RESTART,
        channels=len(fields),
        score=head_of(model).score_member,
        assignments=" ".join(f"samples[i].{f.name} = ({f.input.type}_t)values[{f.index}];" for f in fields),
        features=" ".join(f"put(features->{field.name});" for field in interface.fields),
    )


def script(model, runs, sizes):
    """What the application reads, and the words that it must write. `sizes()` gives each block's."""
    front_end, given, wanted = model.front_end, [], [1]
    windows = front_end.windows(runs)
    results = model.window_results(windows, integer=True)
    rows = np.column_stack([results.score, results.label, results.flags, windows.features])
    done = 0
    for run in runs:
        given.append([RESTART])
        start = ended = 0
        while start < len(run):
            block = run[start : start + sizes()]
            given += [[len(block)], block.ravel()]
            start += len(block)
            new = max(0, (start - front_end.window) // front_end.hop + 1) - ended
            ended, done = ended + new, done + new
            if new:
                wanted += [new, *rows[done - 1]]
    assert done == len(rows)
    return np.concatenate(given).astype(np.int64).astype("<u4").tobytes(), np.array(wanted, dtype=np.int32)


def output_of(program, given, seconds=60):
    done = subprocess.run([program], input=given, capture_output=True, timeout=seconds)
    assert done.returncode == 0, done.stderr.decode()
    return np.frombuffer(done.stdout, dtype="<i4")
