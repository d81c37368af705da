"""What is asked of a device or a build. Every device is reached through `connecting.py`.

verify    `bit_for_bit`, with `header_checks`, `diagnosis` and `records`; its result is in `verdict`
profile   `profiling`, with `timing`
stream    `streaming`, with `sensor`
train     `budgets`, which also prices the models of compare
doctor    `doctor`
"""
