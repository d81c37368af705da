"""The host against the real firmware, over a line that loses, damages and adds bytes."""

import os
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import serial
from cobs import cobs

from cable import Cable, Gremlin, once, reset
from firmfit.codegen.header import header
from firmfit.codegen.interface import interface_of
from firmfit.codegen.vectors import random_vectors
from firmfit.host_tools import build, connect, verify
from firmfit.host_tools.link import ports
from firmfit.host_tools.link.frames import ANSWER_BYTES, REPLY, Operation, frame, parse_reply
from firmfit.trainer import from_coefficients
from firmfit.trainer.errors import ToolError
from support import clinic, firmfit

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the test cable needs ptys and select on pipes")
on_each_transport = pytest.mark.parametrize("transport", ["tcp", "pty"])
AMONG_THE_RECORDS = 20  # the number of a request, well after the hellos that a slow start may take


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
    weight = re.search(r"heart_add_creatinine_x100\(const.*?heart_times\(at, (\d+)u", text, re.S)
    path.write_text(text[: weight.start(1)] + str(int(weight[1]) + 1) + text[weight.end(1) :])
    return build(model, "native", header=path).elf


def _wide(features):
    X = pd.DataFrame(np.random.default_rng(0).integers(1, 99, (50, features))).add_prefix("x")
    return from_coefficients(X, dict.fromkeys(X, 1.0), -50 * features)


@on_each_transport
def test_a_board_that_is_deaf_for_two_seconds_after_the_port_opens(model, firmware, clock, transport):
    def deaf(_, data):
        if clock.seconds > 2:
            return data
        clock.sleep(0.25)  # just beyond the wait for a hello's answer
        return b""

    with Cable(firmware, transport, down=deaf) as cable:
        found = verify(model, port=cable.url)
    assert (found.passed, found.link.resets) == (True, 0)


@on_each_transport
def test_banners_and_debug_prints_are_skipped_and_shown_on_request(folder, firmware, transport):
    noise = b"Booting \xff\xfe v1.2\r\n" + frame(b"\x84\x01half")[:5] + b"debug: 42\n"
    with Cable(firmware, transport, up=lambda _, data: noise + data) as cable:
        quiet = firmfit("verify heart.json clinic.csv --json --port", cable.url)
        shown = firmfit("verify heart.json --show-noise --port", cable.url)
    assert quiet.json["skipped_bytes"] > 100
    assert "Booting" not in quiet.stdout + quiet.stderr
    assert r"device: Booting \xff\xfe v1.2\r\n" in shown.stderr


@on_each_transport
def test_a_64_byte_receive_buffer_and_a_record_of_40_features(clock, transport):
    def overflow(_, data):
        return data if len(data) <= 64 else data[:64] + clock.lose()

    model = _wide(40)
    with Cable(build(model, "native").elf, transport, down=overflow) as cable:
        found = verify(model, port=cable.url)
    assert found.passed
    assert found.link.retries > 0


def test_firmware_that_announces_a_small_buffer_is_never_sent_more(tmp_path):
    model = _wide(40)
    (tmp_path / "model.h").write_text("#define FIRMFIT_LINK_BUFFER 64\n" + header(model))
    firmware = build(model, "native", header=tmp_path / "model.h").elf
    with Cable(firmware) as cable:
        assert verify(model, port=cable.url).passed
    assert cable.longest_frame == 64


@on_each_transport
def test_a_reset_fails_the_run_unless_it_is_allowed(folder, firmware, clock, transport):
    for option, status in ("", 1), ("--allow-resets", 0):
        with Cable(firmware, transport, down=once(AMONG_THE_RECORDS, reset)) as cable:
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

    with Cable(firmware, down=once(AMONG_THE_RECORDS, vanish)) as cable:
        found = verify(model, clinic(), port=cable.url)
    assert (found.fault, found.link.reconnections) == (fault, 1)
    assert found.rows == (0 if fault == "model" else 300)


def test_a_pty_that_vanishes_and_returns_under_its_name(model, firmware, tmp_path):
    port = tmp_path / "ttyACM0"

    def replace_cable(cable, _):
        port.unlink()
        port.symlink_to(second.url)
        cable.close_pty()
        return b""

    with (
        Cable(firmware, "pty") as second,
        Cable(firmware, "pty", down=once(AMONG_THE_RECORDS, replace_cable)) as first,
    ):
        port.symlink_to(first.url)
        found = verify(model, clinic(), port=str(port), allow_resets=True)
    assert (found.passed, found.link.reconnections, found.link.resets) == (True, 1, 1)


@on_each_transport
def test_a_damaged_byte_is_retried_and_a_wrong_weight_fails(model, firmware, wrong_firmware, transport):
    """The clock is real here, so the host's own wait must end."""

    def flip_a_bit(_, data):
        return data[:9] + bytes([data[9] ^ 4]) + data[10:]

    with Cable(firmware, transport, down=once(AMONG_THE_RECORDS, flip_a_bit)) as cable:
        found = verify(model, clinic(), port=cable.url)
    assert found.passed
    assert found.link.retries >= 1
    with Cable(wrong_firmware, transport) as cable:
        found = verify(model, clinic(), port=cable.url)
    assert (found.fault, found.status) == ("firmware", 1)
    assert {tuple(example.inputs_at_fault) for example in found.examples} == {("creatinine",)}


@on_each_transport
def test_a_dead_link_ends_with_status_3_and_says_what_was_done(folder, model, firmware, clock, transport):
    first_row = interface_of(model).pack(model.encode(model.read(clinic()[:1])))
    is_dead = False

    def die_at_the_tables_rows(_, data):
        nonlocal is_dead
        is_dead |= first_row in cobs.decode(data.strip(b"\0"))
        return clock.lose() if is_dead else data

    with Cable(firmware, transport, down=die_at_the_tables_rows) as cable:
        found = firmfit("verify heart.json clinic.csv --json --timeout 7 --port", cable.url, status=3).json
    assert found["fault"] == "link"
    assert "in 7 s. The device stopped answering" in found["problems"][0]["message"]
    assert 0 < found["records"] < found["planned"]
    assert clock.seconds == 9  # the first wait to end after the timeout


@pytest.mark.parametrize(
    ("heard", "cause"), [(b"\xf8\x80\xfe", "Most likely the baud rate"), (b"", "Nothing has")]
)
def test_a_wrong_baud_rate_and_silence_are_told_apart(model, firmware, clock, heard, cause):
    with Cable(firmware, "pty", up=lambda *_: heard + clock.lose()) as cable:
        found = verify(model, port=cable.url, timeout=60)
    assert (found.records, found.passed) == (0, False)
    assert cause in found.problems[0][1]


def test_an_echo_is_not_taken_for_a_device(model):
    assert verify(model, port="loop://", timeout=0.1).fault == "link"


def test_another_model_and_another_protocol_are_named(models, firmware):
    def version_2(_, data):
        reply = parse_reply(data.strip(b"\0"))
        return frame(bytes([REPLY | Operation.HELLO, reply.sequence, 2])) if reply else b""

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
def test_framing_and_waiting_add_at_most_a_fifth(clock, features):
    """Counted, not timed."""
    model, records = _wide(features), 2000
    turnaround = 0.002 * 115_200 / 10  # 2 ms, in bytes of 10 bits at 115,200 baud
    with Cable(build(model, "native").elf) as cable, connect(model, port=cable.url) as device:
        device.predict(random_vectors(model, records))
        on_wire = cable.bytes + cable.requests * turnaround
    assert on_wire <= 1.2 * records * (interface_of(model).record_bytes + ANSWER_BYTES)
