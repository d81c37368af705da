"""What is asked of a device or a build. Every device is reached through `connecting.py`.

verify    `bit_for_bit`, with `header_checks`, `diagnosis` and `records`; its result is in `verdict`.
          Samples go through `windows`, with `choosing` and `splitting`
profile   `profiling`, with `timing`, or for samples `hop_timing` and `made_signals`
stream    `streaming` or `streaming_samples`, with `sensor`
train     `budgets`, with `cost`, which also prices the models of compare
doctor    `doctor`
"""
