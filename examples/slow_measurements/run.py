"""Train the wearable's model, boot the wearable in an emulator, and collect its results twice."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import serial

from firmfit.host_tools.emulators.running import boot
from firmfit.host_tools.toolchain.building import model_header, recipe_for
from firmfit.trainer import Flag, Label, Model, Schema, load_dataset, train

HERE = Path(__file__).parent
Result = tuple[int, ...]  # day, score, label, flags


def fit(table: str) -> Model:
    schema = Schema.load(HERE / "schema.toml")
    data = load_dataset(table, "DEATH_EVENT", features=list(schema.columns), schema=schema)
    return train(data, name="heart", method="additive", top=len(data.columns)).model


@contextmanager
def wearable(model: Model) -> Iterator[str]:
    """The URL of a running wearable."""
    recipe = recipe_for(model, "microbit", None, None)
    elf = recipe.firmware(model_header(model, "speed") | {"main.c": (HERE / "main.c").read_bytes()})
    with boot(elf, recipe.board) as emulator:
        yield emulator.url


def collect(url: str, first: int) -> tuple[int, list[Result]]:
    """Connect, and fetch the results from number `first` on. Returns how many were overwritten, and the rest."""
    with serial.serial_for_url(url, timeout=30) as port:
        port.write(b"%d\n" % first)
        overwritten, results = int(port.readline(), 16), []
        while words := port.readline().split():
            results.append(tuple(int.from_bytes(bytes.fromhex(word.decode()), signed=True) for word in words))
    return overwritten, results


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"Usage: python {sys.argv[0]} heart_failure.csv")
    with wearable(fit(sys.argv[1])) as address:
        known = 0
        for away in 0.5, 1.0:
            time.sleep(away)
            lost, fetched = collect(address, known)
            known += lost + len(fetched)
            print(f"After {away} s away: {lost} results were overwritten. From synthetic sensors:")
            for day, score, label, flags in fetched:
                print(f"  day {day:4}  score {score:11}  {Label(label).name:9}  {Flag(flags).name or ''}")
