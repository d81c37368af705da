"""An emulator serves a port for as long as firmfit emulate runs, and no longer."""

import json
import os
import re
import signal
import socket
import subprocess
import time

import pytest

from firmfit.host_tools import connect, emulate
from random_models import any_bits
from same_bits import assert_same_records
from support import FIRMFIT, firmfit, interruptible, need_board

EMULATED = [
    ("microbit", "unicorn"), ("microbit", "qemu"), ("stm32f4", "qemu"), ("stm32f4", "renode"),
    ("nrf52840dk", "renode"), ("hifive1", "qemu"), ("uno", "simavr"),
]  # fmt: skip


def _listens(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(url.rpartition(":")[2]))) == 0


@pytest.mark.parametrize(("board", "emulator"), EMULATED)
def test_emulate_serves_several_hosts_and_ends_with_its_parent(folder, models, board, emulator):
    need_board(board, emulator)
    command = [FIRMFIT, "emulate", "heart.json", "--board", board, "--emulator", emulator, "--json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(folder)}
    ) as parent:
        try:
            url = json.loads(parent.stdout.readline())["url"]
            for _ in range(2):
                with connect(models["additive"], port=url, timeout=60) as device:
                    assert device.session.hello.board == board
                    assert_same_records(device, any_bits(device.model, 30))
        finally:
            parent.kill()
    deadline = time.monotonic() + 30
    while _listens(url) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not _listens(url)  # the bridge listens until the emulator has ended


def test_behind_a_socket_the_board_names_itself_and_nothing_says_what_its_counter_counts(folder):
    with emulate("heart.json", "microbit") as running:
        assert firmfit("verify heart.json --json --port", running.url).json["board"] == "microbit"
        found = firmfit("profile heart.json --json --port", running.url).json
    assert found["cycles_mean"] is found["instructions_mean"] is None


def test_ctrl_c_ends_emulate_quietly(folder):
    with interruptible("emulate heart.json --board native") as parent:
        url = re.search(r"socket://\S+", parent.stdout.readline())[0]
        parent.send_signal(signal.SIGINT)
        assert (parent.wait(30), parent.stderr.read()) == (0, "")
    assert not _listens(url)
