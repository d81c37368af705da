"""What is asked of a device or a build. Every device is reached through `connecting.py`.

verify    `bit_for_bit`, with `header_checks`, `diagnosis` and `records`; its result is in `verdict`.
          Samples go through `windows`, with `choosing`, `alarm_stretch` and `splitting`.
          An alarm is checked by `alarm_sequences`, and within push by `alarm_windows`
profile   `profiling`, with `timing` and `alarm_timing`, or for samples `hop_timing` and `made_signals`
stream    `streaming` or `streaming_samples`, with `sensor`
train     `budgets`, with `cost`, which also prices the models of compare
doctor    `doctor`
"""
