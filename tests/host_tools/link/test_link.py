"""The host against the real firmware, over a line that loses, damages and adds bytes."""

import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import serial

from cable import Cable, Gremlin
from firmfit.codegen.header import header
from firmfit.codegen.interface import interface_of
from firmfit.codegen.vectors import random_vectors, vectors
from firmfit.host_tools import build, connect, verify
from firmfit.host_tools.link import ports
from firmfit.host_tools.link.frames import frame, parse_reply
from firmfit.trainer import from_coefficients
from firmfit.trainer.errors import ToolError
from support import clinic, firmfit

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the test cable needs ptys and select on pipes")
both = pytest.mark.parametrize("transport", ["tcp", "pty"])


@pytest.fixture(scope="module")
def model(models):
    return models["additive"]


@pytest.fixture(scope="module")
def firmware(model):
    return build(model, "native").elf


@pytest.fixture(scope="module")
def wrong_firmware(model, tmp_path_factory):
    """One weight of creatinine is off by one, in predict's copy alone."""
    text, path = header(model), tmp_path_factory.mktemp("wrong") / "heart.h"
    before, function, after = text.partition("heart_add_creatinine_x100(const")
    weight = after.partition("heart_times(at, ")[2].partition("u")[0]
    assert f"(at, {weight}u" in after
    path.write_text(before + function + after.replace(f"(at, {weight}u", f"(at, {int(weight) + 1}u", 1))
    return build(model, "native", header=path).elf


def _wide(features):
    X = pd.DataFrame(np.random.default_rng(0).integers(1, 99, (50, features))).add_prefix("x")
    return from_coefficients(X, dict.fromkeys(X, 1.0), -50 * features)


def _once(request, action):
    """On a busy computer two requests may come in one chunk, so the count can pass that one."""
    is_done = False

    def down(cable, data):
        nonlocal is_done
        if is_done or cable.requests < request:
            return data
        is_done = True
        return action(cable, data)

    return down


@both
def test_a_board_that_is_deaf_for_two_seconds_after_the_port_opens(model, firmware, transport):
    first = []

    def deaf(_, data):
        first.append(time.monotonic())
        return data * (first[-1] - first[0] > 2)

    with Cable(firmware, transport, down=deaf) as cable:
        found = verify(model, port=cable.url)
    assert (found.passed, found.link.resets) == (True, 0)


@both
def test_banners_and_debug_prints_are_skipped_and_shown_on_request(folder, firmware, transport):
    noise = b"Booting \xff\xfe v1.2\r\n" + frame(b"\x84\x01half")[:5] + b"debug: 42\n"
    with Cable(firmware, transport, up=lambda _, data: noise + data) as cable:
        quiet = firmfit("verify heart.json clinic.csv --json --port", cable.url)
        shown = firmfit("verify heart.json --show-noise --port", cable.url)
    assert quiet.json["skipped_bytes"] > 100
    assert "Booting" not in quiet.stdout + quiet.stderr
    assert r"device: Booting \xff\xfe v1.2\r\n" in shown.stderr


@both
def test_a_64_byte_receive_buffer_and_a_record_of_40_features(transport):
    model = _wide(40)
    with Cable(build(model, "native").elf, transport, down=lambda _, data: data[:64]) as cable:
        assert verify(model, port=cable.url).passed


def test_firmware_that_announces_a_small_buffer_is_never_sent_more(tmp_path):
    model, sizes = _wide(40), []
    (tmp_path / "model.h").write_text("#define FIRMFIT_LINK_BUFFER 64\n" + header(model))
    firmware = build(model, "native", header=tmp_path / "model.h").elf
    with Cable(
        firmware, down=lambda _, data: sizes.extend(len(chunk) + 2 for chunk in data.split(b"\0")) or data
    ) as cable:
        assert verify(model, port=cable.url).passed
    assert max(sizes) == 64


@both
def test_a_reset_fails_the_run_unless_it_is_allowed(folder, firmware, transport):
    for option, status in ("", 1), ("--allow-resets", 0):
        with Cable(firmware, transport, down=_once(9, lambda cable, data: cable.reset() or data)) as cable:
            found = firmfit(
                f"verify heart.json clinic.csv --json {option} --port", cable.url, status=status
            ).json
        assert (found["resets"], found["rows"], found["mismatches"]) == (1, 300, 0)
        assert found["fault"] == ("reset" if status else None)


@pytest.mark.parametrize(
    ("returns_as", "fault"), [("it was", None), ("rebooted", "reset"), ("another model", "model")]
)
def test_a_port_that_vanishes_and_returns(models, model, firmware, returns_as, fault):
    def vanish(cable, _):
        cable.firmware = build(models["rank"], "native").elf if returns_as == "another model" else firmware
        if returns_as != "it was":
            cable.reset()
        cable.unplug(0.3)
        return b""

    with Cable(firmware, down=_once(9, vanish)) as cable:
        found = verify(model, clinic(), port=cable.url)
    assert (found.fault, found.link.reconnections) == (fault, 1)
    assert found.rows == (0 if fault == "model" else 300)


def test_a_pty_that_vanishes_and_returns_under_its_name(model, firmware, tmp_path):
    port = tmp_path / "ttyACM0"

    def replace_cable(cable, _):
        port.unlink()
        port.symlink_to(second.url)
        with Path(os.devnull).open() as nothing:
            os.dup2(nothing.fileno(), cable._host)  # closes the pty
        cable._closed = True
        return b""

    with Cable(firmware, "pty") as second, Cable(firmware, "pty", down=_once(9, replace_cable)) as first:
        port.symlink_to(first.url)
        found = verify(model, clinic(), port=str(port), allow_resets=True)
    assert (found.passed, found.link.reconnections, found.link.resets) == (True, 1, 1)


@both
def test_a_damaged_byte_is_retried_and_a_wrong_weight_fails(model, firmware, wrong_firmware, transport):
    with Cable(
        firmware, transport, down=_once(4, lambda _, data: data[:9] + bytes([data[9] ^ 4]) + data[10:])
    ) as cable:
        found = verify(model, clinic(), port=cable.url)
    assert found.passed
    assert found.link.retries >= 1
    with Cable(wrong_firmware, transport) as cable:
        found = verify(model, clinic(), port=cable.url)
    assert (found.fault, found.status) == ("firmware", 1)
    assert {tuple(example.inputs_at_fault) for example in found.examples} == {("creatinine",)}


@both
def test_a_dead_link_ends_with_status_3_and_says_what_was_done(folder, model, firmware, transport):
    per_request = 229 // interface_of(model).record_bytes
    answered = len(vectors(model)) // per_request + 6  # so the line dies among the table's rows
    with Cable(firmware, transport, up=lambda cable, data: data * (cable.requests < answered)) as cable:
        found = firmfit("verify heart.json clinic.csv --json --timeout 1 --port", cable.url, status=3).json
    assert found["fault"] == "link"
    assert "stopped answering" in found["problems"][0]["message"]
    assert 0 < found["records"] < found["planned"]


def test_a_wrong_baud_rate_and_silence_are_told_apart(model, firmware):
    for up, cause in (
        (lambda _, data: bytes(byte | 0x81 for byte in data), "Most likely the baud rate"),
        (lambda *_: b"", "Nothing has"),
    ):
        with Cable(firmware, "pty", up=up) as cable:
            found = verify(model, port=cable.url, timeout=0.7)
        assert (found.records, found.passed) == (0, False)
        assert cause in found.problems[0][1]


def test_an_echo_is_not_taken_for_a_device(model):
    assert verify(model, port="loop://", timeout=0.5).fault == "link"


def test_another_model_and_another_protocol_are_named(models, firmware):
    def version_2(_, data):
        reply = parse_reply(data.strip(b"\0"))
        return frame(bytes([0x81, reply.sequence, 2])) if reply else b""

    with Cable(firmware) as cable:
        assert verify(models["rank"], port=cable.url).fault == "model"
    with Cable(firmware, up=version_2) as cable:
        found = verify(models["additive"], port=cable.url)
    assert (found.fault, found.status) == ("protocol", 3)


def test_ports_that_cannot_be_opened_name_the_cause(folder, firmware, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = f"socket://127.0.0.1:{unused.getsockname()[1]}"
        assert "nothing listens there" in firmfit("verify heart.json --port", closed, status=3).stdout
    assert "no such port" in firmfit("verify heart.json --port", folder / "ttyUSB9", status=3).stdout
    assert "--port is empty" in firmfit("verify heart.json --port=", status=2).stderr
    with Cable(firmware, "pty") as cable, serial.Serial(cable.url, exclusive=True):
        assert "it is busy" in firmfit("verify heart.json --port", cable.url, status=3).stdout

    def forbidden(*_):
        raise PermissionError(13, "Permission denied")  # root, as in CI, may open anything

    monkeypatch.setattr(serial.serialposix.os, "open", forbidden)
    with pytest.raises(ToolError, match=r"forbidden.*dialout.*serial port"):
        ports.open_port(str(folder / "ttyUSB9"), 9600)


def test_port_auto_takes_the_single_usb_device(folder, firmware, monkeypatch):
    with Cable(firmware, "pty") as cable:
        listed = [
            SimpleNamespace(device=cable.url, vid=0x0D28, description="mbed"),
            SimpleNamespace(device="ttyS0", vid=None, description=""),
        ]
        monkeypatch.setattr(ports, "comports", lambda **_: listed)
        assert firmfit("verify heart.json --port auto --baud 9600 --json").json["port"] == cable.url
        listed[1].vid = 1
        assert "found 2" in firmfit("verify heart.json --port auto", status=3).stdout


@pytest.mark.sweep
def test_ten_thousand_faults_give_no_wrong_verdict_and_lose_no_record(model, firmware, wrong_firmware):
    wide = _wide(23)
    cases = [
        (model, firmware, None),
        (model, wrong_firmware, "firmware"),
        (wide, build(wide, "native").elf, None),
    ]
    table = clinic(100)

    def run(seed):
        """The work is fixed, so the number of faults that it meets is a finding."""
        (own, elf, fault), gremlin = cases[seed % 3], Gremlin(seed)
        with Cable(elf, ["tcp", "pty"][seed % 2], down=gremlin, up=gremlin) as cable:
            if own is model:
                found = verify(own, table, port=cable.url, allow_resets=True, timeout=120)
                assert (found.fault, found.rows, found.records) == (fault, 100, found.planned)
                assert found.mismatches == mismatches[fault]
                return gremlin.faults, found.link
            records = random_vectors(own, 400, seed)
            with connect(own, port=cable.url, timeout=120) as device:
                np.testing.assert_array_equal(device.predict(records).score, own.reference(records).score)
                return gremlin.faults, device.counts

    on_a_clean_line = verify(model, table, board="native", elf=wrong_firmware)
    mismatches = {None: 0, "firmware": on_a_clean_line.mismatches}
    with ThreadPoolExecutor(48) as threads:
        faults, counts = zip(*threads.map(run, range(48)), strict=True)
    assert sum(faults) >= 10_000
    # The faults did reach the host, which had to recover from each kind.
    assert all(count.retries and count.skipped_bytes for count in counts)
    assert sum(count.resets for count in counts) > 100


@pytest.mark.parametrize("features", [1, 5, 11, 40, 130])
def test_framing_and_waiting_add_at_most_a_fifth(features):
    """Counted, not timed: at 115,200 baud, a turnaround of 2 ms is as long as 23 bytes."""
    model = _wide(features)
    with Cable(build(model, "native").elf) as cable, connect(model, port=cable.url) as device:
        device.predict(random_vectors(model, 2000))
        on_wire = cable.bytes + cable.requests * 0.002 * 11_520
    assert on_wire <= 1.2 * 2000 * (interface_of(model).record_bytes + 6)
