"""What flash uploads to, and what it then says: the real PlatformIO, a stand-in uploader, and real firmware."""

import threading
from pathlib import Path

import pytest

from cable import Cable
from firmfit.codegen.packages.platformio import find_environment
from firmfit.host_tools import build
from firmfit.host_tools.toolchain import flashing
from firmfit.host_tools.toolchain.aiming import aim
from firmfit.trainer.errors import InputError
from offline_platformio import install_platforms
from support import firmfit
from usb_ports import ARDUINO, CH340, DAPLINK, J_LINK, ST_LINK, plug_in, usb

FLASH = "flash heart.json --board nrf52840dk"


@pytest.fixture
def platformio(folder, monkeypatch):
    install_platforms(
        folder, monkeypatch, Path(__file__).with_name("probe_platform"), ["nordicnrf52", "ststm32"]
    )
    plug_in(monkeypatch)


@pytest.fixture
def board(models):
    with Cable(build(models["additive"], "native").elf, "pty") as cable:
        yield cable


@pytest.fixture
def silent_board(models, clock):
    with Cable(build(models["additive"], "native").elf, "pty", up=clock.lose) as cable:
        yield cable


@pytest.mark.usefixtures("platformio")
def test_the_named_one_of_two_j_links_is_chosen_and_its_board_confirms(board, models, monkeypatch):
    plug_in(monkeypatch, usb("/other", J_LINK, "000683000001"), usb(board.url, J_LINK, "001050000002"))
    run = firmfit(FLASH, "--json --port", board.url)
    assert run.stderr.index("cannot be chosen by port") < run.stderr.index("uploading")
    assert (run.json["confirmed"], run.json["port"]) == (True, board.url)
    assert run.json["fingerprint"] == f"{models['additive'].fingerprint:08X}"
    assert "['-ExitOnError', '1', '-USB', '1050000002', '-own-flag']" in run.json["output"]


@pytest.mark.usefixtures("platformio")
def test_platformio_says_how_any_other_board_uploads(board, monkeypatch):
    plug_in(monkeypatch, usb(board.url, ST_LINK, "066DFF48"))
    done = firmfit("flash heart.json --board ststm32:nucleo_f401re --json --port auto").json
    assert done["confirmed"]
    assert "['-c', 'adapter serial 066DFF48', '-own-flag']" in done["output"]


@pytest.mark.usefixtures("platformio")
def test_a_failed_upload_fails_and_shows_the_uploaders_words(board, monkeypatch):
    monkeypatch.setenv("NO_TARGET", "1")
    run = firmfit(FLASH, "--port", board.url, status=3)
    assert "The upload failed" in run.stderr
    assert "Cannot connect to target." in run.stderr
    assert run.stdout == ""


@pytest.fixture
def uploaded(folder, monkeypatch):
    """What follows an upload needs no PlatformIO, which is slow to start."""
    said = "Building\nConfiguring upload protocol...\nAll is well.\n"
    monkeypatch.setattr(flashing, "_build_and_upload", lambda *_: said)
    plug_in(monkeypatch)


@pytest.mark.usefixtures("uploaded")
def test_an_uploader_is_not_believed_while_the_board_holds_another_model(board, models):
    models["rank"].save("heart.json")
    message = firmfit(FLASH, "--port", board.url, status=1).stderr
    assert "The upload failed" in message
    assert f"{models['additive'].fingerprint:08X}" in message
    assert message.endswith("The uploader said:\nAll is well.\n")


@pytest.mark.usefixtures("uploaded")
def test_a_silent_board_is_not_confirmed_and_the_discovery_needs_an_adapter(silent_board):
    message = firmfit("flash heart.json --board stm32f4 --port", silent_board.url, status=3).stderr
    assert "not confirmed" in message
    assert "a serial adapter on PA2 (TX) and PA3 (RX)" in message
    assert "All is well." in message


@pytest.mark.usefixtures("uploaded")
def test_with_no_port_to_ask_on_nothing_is_claimed():
    text = firmfit(FLASH).stdout
    assert "not confirmed" in text
    assert "All is well." in text
    assert "Uploaded" not in text
    assert firmfit(FLASH, "--json").json["confirmed"] is False


@pytest.mark.usefixtures("uploaded")
def test_without_a_port_the_only_probe_is_asked_on_each_of_its_ports(
    board, silent_board, folder, monkeypatch
):
    (folder / "a").symlink_to(silent_board.url)
    (folder / "b").symlink_to(board.url)
    plug_in(monkeypatch, usb(folder / "a", J_LINK, "1"), usb(folder / "b", J_LINK, "1"), usb("/uno", ARDUINO))
    assert f"confirmed: the board on {folder / 'b'} answers" in firmfit(FLASH).stdout


@pytest.mark.usefixtures("uploaded")
def test_a_port_may_be_away_for_a_while_after_the_upload_but_not_for_good(board, folder):
    command = "flash heart.json --board uno --port", folder / "port"
    assert "not confirmed. Cannot open" in firmfit(*command, "--timeout 0.1", status=3).stderr
    threading.Timer(0.5, (folder / "port").symlink_to, [board.url]).start()
    assert firmfit(*command, "--json").json["confirmed"]


def _aim(board, port):
    environment = find_environment(board)
    return aim(environment, environment.setting("upload_protocol") or "unheard-of", port)


MICROBIT_V1, MICROBIT_V2 = usb("/v1", DAPLINK, "99000000aa"), usb("/v2", DAPLINK, "99040000bb")
NUCLEO, ADAPTER = usb("/nucleo", ST_LINK, "066D"), usb("/adapter", CH340)
TWO_KITS = [usb("/kit1", J_LINK, "0001"), usb("/kit2", J_LINK, "0002")]


@pytest.mark.parametrize(
    ("board", "port", "listed", "reason"),
    [
        ("microbit", "/v1", [MICROBIT_V1, MICROBIT_V2], "could overwrite the board on /v2"),
        ("microbit", None, [MICROBIT_V1, MICROBIT_V2], "more than one CMSIS-DAP probe"),
        ("microbit", "/v2", [MICROBIT_V2], "Use --board microbit-v2."),
        ("microbit-v2", None, [MICROBIT_V1], "Use --board microbit."),
        ("nrf52840dk", None, TWO_KITS, "more than one J-Link"),
        ("nrf52840dk", "/mistyped", TWO_KITS[:1], "there is no port /mistyped"),
        ("nrf52840dk", "/kit1", [usb("/kit1", J_LINK, "1; reboot"), TWO_KITS[1]], "the board on /kit2"),
        ("stm32f4", "/adapter", [ADAPTER, NUCLEO], "could overwrite the board on /nucleo"),
        ("uno", None, [usb("/uno", ARDUINO), ADAPTER], "more than one USB serial device"),
        ("some:board", "/adapter", [ADAPTER, NUCLEO], "could overwrite the board on /nucleo"),
    ],
)
def test_an_upload_that_could_reach_another_board_is_refused(monkeypatch, board, port, listed, reason):
    plug_in(monkeypatch, *listed)
    with pytest.raises(InputError, match="Nothing was uploaded") as refusal:
        _aim(board, port)
    assert reason in str(refusal.value)


@pytest.mark.parametrize(
    ("board", "port", "listed", "asked", "is_said_first"),
    [
        ("mega", "/adapter", [ADAPTER, usb("/uno", ARDUINO)], ["/adapter"], False),
        ("uno", None, [ADAPTER], ["/adapter"], False),
        ("microbit-v2", "/v2", [MICROBIT_V2, NUCLEO], ["/v2"], True),
        ("stm32f4", "/adapter", [ADAPTER], ["/adapter"], True),
        ("stm32f4", None, [ADAPTER, NUCLEO], [], True),
    ],
)
def test_an_upload_that_is_not_in_doubt_goes_ahead(monkeypatch, board, port, listed, asked, is_said_first):
    plug_in(monkeypatch, *listed)
    target = _aim(board, port)
    assert (target.ports_to_ask, "cannot be chosen by port" in target.notice) == (asked, is_said_first)
