"""Headers through real compilers."""

import subprocess

from firmfit.codegen import generate

WARNINGS = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"]
C99, CXX11 = ["-xc", "-std=c99"], ["-xc++", "-std=c++11"]
COMPILERS = {
    "gcc": ["gcc"],
    "clang": ["clang"],
    "cortex-m0": ["arm-none-eabi-gcc", "-mcpu=cortex-m0", "-mthumb"],
    "cortex-m4": ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb"],
    "risc-v": ["riscv64-unknown-elf-gcc", "-march=rv32imac", "-mabi=ilp32", "-ffreestanding"],
    "avr": ["avr-gcc", "-mmcu=atmega328p"],
}

_USE = """#include "{p}.h"
int use_{p}(const {p}_input_t *in) {{
    int total = {p}_predict(in).flags + {p}_explain(in, 0).status + {p}_self_test();
    {head}
    return total;
}}
"""
_USE_OF_HEAD = {
    "threshold": "total += {p}_probability({p}_predict(in));",
    "largest": """int32_t scores[{P}_CLASS_COUNT];
        int16_t chances[{P}_CLASS_COUNT];
        total += {p}_scores(in, scores).label + {p}_probabilities(in, chances).label;""",
    "value": "",
}


def run(*command, cwd=None):
    """What a program prints. It must succeed."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write_application(folder, models, modes=("speed", "size")):
    """all.c, which calls the functions of each model in each mode. It returns the headers' names: m0, m1, ..."""
    names, sources = [], []
    for model in models:
        for optimize in modes:
            name = f"m{len(names)}"
            generate(model.model_copy(update={"name": name}), folder, optimize=optimize)
            prefixes = {"p": name, "P": name.upper()}
            sources.append(_USE.format(head=_USE_OF_HEAD[model.head.kind].format(**prefixes), **prefixes))
            names.append(name)
    (folder / "all.c").write_text("".join(sources))
    return names


def nops(count):
    """A statement of so many instructions that do nothing."""
    return '__asm__ volatile("' + "nop\\n" * count + '");'
