"""Small mistakes in any C text, and an application that says whether one changes a header's results."""

import re
import subprocess
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from firmfit.codegen.interface import interface_of
from firmfit.host_tools import verify
from random_front_ends import hard_samples
from random_models import any_bits

TOKEN = re.compile(
    r"""(?P<comment>/\*.*?\*/|//[^\n]*)|(?P<text>"(?:\\.|[^"\\])*")|(?P<number>\d\w*)|(?P<name>[A-Za-z_]\w*)"""
    r"|(?P<operator><<=|>>=|->|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^<>=!]=|\S)",
    re.S,
)
OPERATORS = {
    "<": ["<=", ">"], "<=": ["<", "=="], ">": [">=", "<"], ">=": [">", "=="], "==": ["!=", "<=", ">="],
    "!=": ["==", "<", ">"], "+": ["-", "|"], "-": ["+"], "*": ["+"], "/": ["%"], "%": ["/"], "&": ["|"],
    "|": ["&", "^", "+"], "<<": [">>"], ">>": ["<<"], "&&": ["||"], "||": ["&&"], "!": [""], "~": [""],
    "++": ["--"], "=": ["+="], "+=": ["-=", "="], "-=": ["+=", "="], "|=": ["="], "&=": ["|="],
    "<<=": [">>="], ">>=": ["<<="],
}  # fmt: skip
INTEGERS = ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t"]
KINDS = {"number", "operator", "type", "cast", "name", "dropped line", "swapped lines"}


def planted(text, right, wrong):
    """The text with one chosen fault. A header that is now spelt otherwise fails the test."""
    assert right in text
    return text.replace(right, wrong)


@dataclass(frozen=True)
class Mutant:
    kind: str
    start: int
    end: int
    replacement: str

    def apply(self, text):
        return text[: self.start] + self.replacement + text[self.end :]

    def describe(self, text):
        before = text[text.rfind("\n", 0, self.start) + 1 : self.start]
        after = text[self.end : text.find("\n", self.end)]
        return f"{self.kind}: {before}[{text[self.start : self.end]} => {self.replacement}]{after}"


def _is_type(token):
    return token[0] in ("int", "unsigned") or token[0].endswith("_t")


def _replaced_tokens(tokens):
    for token in tokens:
        if token.lastgroup == "number":
            value, suffix = re.fullmatch(r"(.*?)([uUlL]*)", token[0]).groups()
            number = int(value, 16 if "x" in value else 10)
            for other in number + 1, number - 1:
                yield Mutant("number", *token.span(), f"{other}{suffix}")
        elif _is_type(token):
            yield from (Mutant("type", *token.span(), other) for other in INTEGERS if other != token[0])
        else:
            yield from (Mutant("operator", *token.span(), other) for other in OPERATORS.get(token[0], ()))


def _casts(tokens):
    """Each cast dropped, and each variable or member read through another type."""
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if before[0] == "(" and _is_type(token) and after[0] == ")":
            yield Mutant("cast", before.start(), after.end(), "")
        begins_a_value = before[0] in ("(", ",", "[", "?", ":", "return") or before[0] in OPERATORS
        if begins_a_value and token.lastgroup == "name" and token[0].islower() and not _is_type(token):
            yield from (Mutant("cast", token.start(), token.start(), f"({type})") for type in INTEGERS[:4])


def _wrong_names(tokens):
    """A member in place of the member used before it, and likewise a macro."""
    members = [token for before, token in pairwise(tokens) if before[0] in (".", "->")]
    macros = [token for token in tokens if token.lastgroup == "name" and token[0].isupper()]
    for family in members, macros:
        for earlier, token in pairwise(family):
            if earlier[0] != token[0]:
                yield Mutant("name", *token.span(), earlier[0])


def _moved_lines(code):
    lines = list(re.finditer(r"^.*\S.*$", code, re.M))
    for line in lines:
        yield Mutant("dropped line", line.start(), line.end() + 1, "")
    for first, second in pairwise(lines):
        yield Mutant("swapped lines", first.start(), second.end(), f"{second[0]}\n{first[0]}")


def mutants(text):
    """Every mutant of some C. Many do not compile, and many others change nothing."""
    code = TOKEN.sub(lambda token: " " * len(token[0]) if token["comment"] else token[0], text)
    tokens = list(TOKEN.finditer(code))
    return [*_replaced_tokens(tokens), *_casts(tokens), *_wrong_names(tokens), *_moved_lines(code)]


APPLICATION = """#include <stdio.h>
#include <string.h>
#include "{p}.h"
static unsigned long long digest;
static void add(long long value) {{ digest = (digest ^ digest >> 29) * 1000003u + (unsigned long long)value; }}
static void use(const {p}_input_t *in) {{
    const {p}_result_t result = {p}_predict(in);
    add(result.{score}); add(result.label); add(result.flags);
    {head}
    for (unsigned i = 0; i < {count}; i++) {{
        const {p}_term_t term = {p}_explain(in, i);
        add(term.term); add(term.status);
    }}
}}
int main(void) {{
    const {p}_input_t unmeasured = {P}_INPUT_MISSING;
    const unsigned no_inputs[] = {{{count}, {count} + 1, 128, 255, 256, 32768, 65536, ~0u}};
    int32_t values[{count}];
    use(&unmeasured);
    while (fread(values, sizeof values, 1, stdin) == 1) {{
        {p}_input_t in = {P}_INPUT_MISSING;
        {assignments}
        use(&in);
    }}
    for (unsigned i = 0; i < sizeof no_inputs / sizeof *no_inputs; i++) {{
        const {p}_term_t term = {p}_explain(&unmeasured, no_inputs[i]);
        add(term.term); add(term.status);
    }}
    {constants}
    {texts}
    {pushing}
    printf("%llu %d", digest, {p}_self_test());
    return 0;
}}
"""
DOCUMENTED = [
    "FINGERPRINT", "INTERFACE_ID", "INPUT_COUNT", "NO_RESULT", "FLAG_MISSING", "FLAG_UNKNOWN", "FLAG_OUT_OF_RANGE",
    "SCORE_BITS",
]  # fmt: skip
USES_CLASSES = """
    int32_t scores[8]; int16_t chances[8];
    const {p}_result_t both[] = {{{p}_scores(in, scores), {p}_probabilities(in, chances)}};
    for (unsigned i = 0; i < 2; i++) {{ add(both[i].score); add(both[i].label); add(both[i].flags); }}
    for (unsigned i = 0; i < {classes}; i++) {{ add(scores[i]); add(chances[i]); }}
"""


# Each run is in blocks of any size, after an init of a state that is full of something else.
PUSHES = """
    FILE *file = fopen("{path}", "rb");
    static {p}_sample_t block[{most}];
    {p}_state_t state;
    int32_t count, fields[{channels}];
    while (fread(&count, sizeof count, 1, file) == 1) {{
        {p}_result_t result = {{0}};
        if (count < 0) {{ memset(&state, count, sizeof state); {p}_init(&state); continue; }}
        for (int i = 0; i < count && fread(fields, sizeof fields, 1, file); i++) {{ {assignments} }}
        const unsigned windows = {p}_push(&state, block, count, &result);
        add(windows);
        if (windows) {{ add(result.{score}); add(result.label); add(result.flags); }}
        {features}
    }}
"""
LONGEST_BLOCK = 300


def _pushing(model, score, folder):
    """C that pushes hard samples, which this writes into the folder."""
    interface, random, words = interface_of(model), np.random.default_rng(0), []
    for seed in range(12):
        run, start = hard_samples(model.front_end, seed), 0
        words.append(-1 - seed * 21)  # a negative count asks for an init, and is the byte to fill with
        while start < len(run):
            sizes = [0, 1, 5, random.integers(30), random.integers(LONGEST_BLOCK)]
            block = run[start : start + random.choice(sizes, p=[0.1, 0.2, 0.3, 0.38, 0.02])]
            words += [len(block), *block.ravel()]
            start += len(block)
    np.array(words, np.int32).tofile(folder / "samples")
    return PUSHES.format(
        p=interface.prefix,
        path=(folder / "samples").as_posix(),
        most=LONGEST_BLOCK,
        channels=len(interface.samples.fields),
        score=score,
        assignments=" ".join(f"block[i].{f.name} = fields[{f.index}];" for f in interface.samples.fields),
        features=" ".join(f"add({interface.prefix}_features(&state)->{f.name});" for f in interface.fields),
    )


def _of_head(model, prefix):
    """The first member of a result, the head's numbers and texts, and C that uses its functions."""
    if model.head.kind == "threshold":
        numbers = ["NEGATIVE", "POSITIVE", "THRESHOLD", "CERTAIN", "NO_PROBABILITY"]
        return "score", numbers, ["NEGATIVE_NAME", "POSITIVE_NAME"], f"add({prefix}_probability(result));"
    if model.head.kind == "value":
        return f"value_x{10**-model.head.quantity.exponent}", ["ESTIMATED", "NO_VALUE"], [], ""
    classes = [f"CLASS_{name.upper()}" for name in model.head.classes.names]
    numbers, texts = [*classes, "CLASS_COUNT", "CERTAIN", "NO_PROBABILITY"], [f"{c}_NAME" for c in classes]
    return "score", numbers, texts, USES_CLASSES.format(p=prefix, classes=len(classes))


class Application:
    """Uses a header by its documented names, on random records. It shares no C and no record with verify."""

    def __init__(self, model, folder, records):
        interface = interface_of(model)
        upper = interface.prefix.upper()
        score, numbers, texts, uses_head = _of_head(model, interface.prefix)
        names = [f"{upper}_{name}" for name in DOCUMENTED + numbers]
        names += [f"{upper}_BIAS"] if model.scorer.shape == "curves" else []
        names += [name for field in interface.fields for name in field.constants]
        if interface.samples:
            names += [f"{upper}_{name}" for name in ("WINDOW", "HOP", "RATE_MILLIHERTZ")]
            names += [name for field in interface.samples.fields for name in field.constants]
        source = APPLICATION.format(
            p=interface.prefix,
            P=upper,
            count=len(model.inputs),
            score=score,
            head=uses_head,
            pushing=_pushing(model, score, folder) if interface.samples else "",
            texts=" ".join(f'printf("%s ", {upper}_{name});' for name in texts),
            assignments=" ".join(f"in.{field.name} = values[{field.index}];" for field in interface.fields),
            constants=" ".join(f"add({name});" for name in names),
        )
        (folder / "application.c").write_text(source)
        self._folder, self._records = folder, any_bits(model, records).astype(np.int32).tobytes()

    def results(self, seconds=20):
        """A digest of all that the header in the folder gives. None if the application does not compile."""
        command = ["gcc", "-O1", "-w", "application.c", "-o", "application"]
        if subprocess.run(command, cwd=self._folder, capture_output=True).returncode:
            return None
        try:
            program = [self._folder / "application"]
            return subprocess.run(program, input=self._records, capture_output=True, timeout=seconds).stdout
        except subprocess.TimeoutExpired:
            return b"hangs"


def assert_each_kind_is_caught(model, text, candidates, folder, *, records, counts):
    """No harmful mutant passes verify. They are tried until one of each kind has had a verdict that `counts`."""
    path, application = folder / "random.h", Application(model, folder, records)
    path.write_text(text)
    right = application.results()
    assert right.endswith(b" 1")  # the self-test passes
    assert verify(model, board="native", header=path).passed

    np.random.default_rng(0).shuffle(candidates)
    caught = set()
    for mutant in candidates:
        if mutant.kind in caught:
            continue
        path.write_text(mutant.apply(text))
        if application.results(seconds=1) not in (None, right):
            found = verify(model, board="native", header=path, timeout=0.5)
            # On a busy computer, a harmless mutant can seem to hang.
            assert not found.passed or application.results() == right, mutant.describe(text)
            if counts(found):
                caught.add(mutant.kind)
    assert caught == KINDS
