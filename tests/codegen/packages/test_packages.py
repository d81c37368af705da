"""Generated packages, through the real build systems that run here."""

import configparser
import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import serial

from alarm_models import with_alarm
from compiling import run
from firmfit.codegen import generate
from firmfit.codegen.packages import generating
from firmfit.host_tools import verify
from firmfit.host_tools.emulators.running import boot
from firmfit.host_tools.toolchain.boards import BOARDS
from firmfit.host_tools.toolchain.sizes import elf_footprint
from firmfit.trainer import Schema, from_coefficients
from level_models import two_classes
from mutants import planted
from offline_platformio import install_platforms
from support import ROOT, firmfit, need, need_board
from typical_front_ends import FEW, activity_model

ARDUINO = Path("/usr/share/arduino/hardware")


def _arduino(sketch, libraries, board="uno"):
    need("arduino-builder")
    need_board("uno")
    output = sketch.parent.parent / "built"
    output.mkdir()
    run(
        "arduino-builder", "-compile", "-hardware", ARDUINO, "-hardware", "/usr/share/arduino-builder",
        "-tools", "/usr/bin", "-libraries", libraries, "-fqbn", f"arduino:avr:{board}", "-build-path", output,
        "-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__", sketch,
    )  # fmt: skip
    return output / f"{sketch.name}.elf"


def _printed(example, lines):
    """The first lines of a library's example. It is made to wait for a byte, so that a slow host misses none."""
    start = "Serial.begin(115200);"
    example.write_text(planted(example.read_text(), start, start + " while (!Serial.available()) {}"))
    elf = _arduino(example, example.parents[3])
    with boot(elf, BOARDS["uno"]) as board, serial.serial_for_url(board.url, timeout=60) as port:
        port.write(b"g")
        return [port.readline().decode().strip() for _ in range(lines)]


def test_the_cmake_target(folder):
    need("cmake", "cc")
    firmfit("generate heart.json -o heart --package library")
    Path("main.c").write_text('#include "heart.h"\nint main(void) { return !heart_self_test(); }\n')
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(app C)\nadd_subdirectory(heart)\n"
        "add_executable(app main.c)\ntarget_link_libraries(app firmfit::heart)\n"
    )
    run("cmake", "-B", "build")
    run("cmake", "--build", "build")
    assert run("build/app") == ""


@pytest.mark.parametrize(("intercept", "label"), [(-8, "ill"), (-10, "well")])
def test_the_arduino_librarys_example_prints_the_right_label(folder, intercept, label):
    """The sketch passes the middle of each range, where 0.1 * 70 + 2.0 is 9."""
    X = pd.DataFrame({"age": [50, 90], "creatinine": [1.5, 2.5]})
    schema = Schema(columns={"age": {"range": [40, 100]}, "creatinine": {"range": [1, 3]}})
    weights = {"age": 0.1, "creatinine": 1}
    model = from_coefficients(X, weights, intercept, name="heart", labels=["well", "ill"], schema=schema)
    generate(model, "libraries/heart", package="library")
    sketch = folder / "libraries/heart/examples/Predict/Predict.ino"
    assert re.findall(r"in\.(\w+) = (\d+);", sketch.read_text()) == [("age", "70"), ("creatinine_x10", "20")]
    assert _printed(sketch, 2) == ["self-test passed", label]


def test_the_arduino_example_of_a_signal_model_pushes_and_prints_the_right_label(folder):
    model = activity_model(FEW, window=8, hop=4)
    generate(model, "libraries/random", package="library")
    sketch = folder / "libraries/random/examples/Push/Push.ino"
    middles = [int(value) for value in re.findall(r"sample\.\w+ = (\d+) \+ wobble;", sketch.read_text())]
    samples = np.add.outer(np.resize([1, 0], 8 * model.front_end.window), middles)
    (label,) = set(
        model.head.spell(model.window_results(model.front_end.windows([samples]), integer=True))[1:]
    )
    assert _printed(sketch, 3)[-1] == label


def test_the_arduino_example_turns_readings_into_steps_without_wrapping(folder):
    generate(activity_model(FEW, window=8, hop=4), "libraries/random", package="library")
    sketch = folder / "libraries/random/examples/Push/Push.ino"
    advised = re.sub(r"//   (sample\..*)reading", r"\g<1>1.0", sketch.read_text())
    assert advised != sketch.read_text()
    prints = "".join(
        f"Serial.println((int16_t)to_steps({reading}, 0.001, -6000, 27000));"
        for reading in ("9.8066", "-0.0016", "40.0", "-40.0")
    )
    sketch.write_text(advised.replace("void loop() {", f"void loop() {{ {prints} Serial.println(); return;"))
    assert _printed(sketch, 5)[1:] == ["9807", "-2", "27001", "-6001"]


@pytest.mark.parametrize(("example", "needed"), [("Predict", 6), ("Push", 30)])
def test_the_arduino_examples_print_an_alarm_once(folder, example, needed):
    """Both pass the middle of each range, which these models find positive."""
    by_age = from_coefficients(pd.DataFrame({"age": [50, 90]}), {"age": 1}, 0, name="random")
    model = with_alarm(two_classes() if example == "Push" else by_age, needed, needed)
    generate(model, "libraries/random", package="library")
    lines = _printed(folder / f"libraries/random/examples/{example}/{example}.ino", needed + 5)
    assert lines.count("ALARM") == 1
    assert lines.index("ALARM") == 1 + needed  # after the self-test and K results


def _link_as_a_sketch(options):
    firmfit("generate heart.json -o project --package platformio", options)
    shutil.copytree("project/src", "sketches/link")
    return Path("sketches/link/main.cpp").rename("sketches/link/link.ino")


def test_the_arduino_port_verifies_with_the_real_core(folder, models):
    sketch = _link_as_a_sketch("--board uno")
    found = verify(
        models["additive"], "clinic.csv", board="uno", elf=_arduino(folder / sketch, folder / "project")
    )
    assert found.passed, found


def test_a_megas_sketch_with_90_kb_of_its_own_tables_verifies(folder, models):
    sketch = _link_as_a_sketch("--board mega --optimize size")
    own = "#include <Arduino.h>\n"
    own += "".join(f"const char own_{index}[30000] PROGMEM = {{1}};\n" for index in range(3))
    use = "GPIOR0 = pgm_read_byte(own_0) + pgm_read_byte(own_1) + pgm_read_byte(own_2);"
    sketch.write_text(
        own + planted(sketch.read_text(), "Serial.begin(115200);", f"Serial.begin(115200); {use}")
    )
    elf = _arduino(folder / sketch, folder / "project", "mega:cpu=atmega2560")
    assert elf_footprint(elf).flash > 90_000
    found = verify(models["additive"], board="mega", elf=elf)
    assert found.passed, found


def test_the_arduino_port_of_an_nrf52_keeps_its_debug_port_open(folder):
    need("arm-none-eabi-g++")
    firmfit("generate heart.json -o project --package platformio --board nrf52840dk")
    Path("Arduino.h").write_text("#define NRF52_SERIES\nextern struct Port { void begin(long); } Serial;\n")
    assembly = run("arm-none-eabi-g++", "-I.", "-O0", "-Wall", "-Werror", "-S", "-o-", "project/src/main.cpp")
    assert str(0x40000558) in assembly  # APPROTECT.DISABLE


def test_every_environment_has_a_platform_a_board_and_a_name_for_reports(folder):
    firmfit("generate heart.json -o project --package platformio --board ststm32:nucleo_f401re")
    settings = configparser.ConfigParser()
    settings.read("project/platformio.ini")
    assert settings["platformio"]["default_envs"] == "nucleo_f401re"
    names = [section.removeprefix("env:") for section in settings if section.startswith("env:")]
    boards = {name: (settings[f"env:{name}"]["platform"], settings[f"env:{name}"]["board"]) for name in names}
    # As the platforms' own files name them.
    assert (
        boards.items()
        >= {
            "nucleo_f401re": ("ststm32", "nucleo_f401re"),
            "microbit": ("nordicnrf51", "bbcmicrobit"),
            "microbit-v2": ("nordicnrf52", "bbcmicrobit_v2"),
            "nucleo-f411re": ("ststm32", "nucleo_f411re"),
            "mega": ("atmelavr", "megaatmega2560"),
        }.items()
    )
    assert all(settings[f"env:{name}"]["build_flags"] == f"-DFIRMFIT_BOARD={name}" for name in boards)


@pytest.mark.parametrize("package", ["library", "link", "platformio"])
def test_line_ends_that_git_has_changed_make_nothing_stale(folder, monkeypatch, package):
    """In the user's clone, or in the clone that firmfit was installed from."""
    need("git")

    def clone_with_crlf(source, clone):
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-C", source]
        for step in ["init"], ["add", "."], ["commit", "-m", "all"]:
            run(*git, *step)
        run("git", "clone", "-c", "core.autocrlf=true", source, clone)
        assert b"\r\n" in next(Path(clone).glob("**/*.h")).read_bytes()

    paths = generate("heart.json", "ours", package=package)
    clone_with_crlf("ours", "theirs")
    firmfit("generate heart.json -o theirs --check --package", package)
    clone_with_crlf(shutil.copytree(generating.FOLDER, "firmware"), "installed")
    monkeypatch.setattr(generating, "FOLDER", folder / "installed")
    again = generate("heart.json", "again", package=package)
    assert [path.read_bytes() for path in again] == [path.read_bytes() for path in paths]


def test_manifests_follow_their_published_rules(folder):
    schema = pytest.importorskip("platformio.package.manifest.schema")
    yaml = pytest.importorskip("yaml")
    firmfit("generate heart.json -o heart --package library")
    assert (
        schema.ManifestSchema().load_manifest(json.loads(Path("heart/library.json").read_text()))["name"]
        == "heart"
    )
    properties = configparser.ConfigParser()
    properties.read_string("[library]\n" + Path("heart/library.properties").read_text())
    required = {"name", "version", "author", "maintainer", "sentence", "paragraph", "url"}
    assert set(properties["library"]) >= required
    assert properties["library"]["category"] == "Data Processing"
    assert yaml.safe_load(Path("heart/zephyr/module.yml").read_text()) == {
        "name": "firmfit_heart",
        "build": {"cmake": "."},
    }
    component = yaml.safe_load(Path("heart/idf_component.yml").read_text())
    assert set(component) == {"version", "description"}
    assert re.fullmatch(r"\d+\.\d+\.\d+\+[0-9a-z]+", component["version"])


@pytest.mark.parametrize(
    ("command", "setting", "wanted"),
    [
        ("idf_component_register", "set(ESP_PLATFORM 1)", "INCLUDE_DIRS;src"),
        ("zephyr_include_directories", "", "src"),
    ],
)
def test_the_cmake_file_calls_zephyrs_and_esp_idfs_own_commands(folder, command, setting, wanted):
    need("cmake")
    firmfit("generate heart.json -o heart --package library")
    Path("host.cmake").write_text(
        f'{setting}\nfunction({command})\nmessage(STATUS "${{ARGV}}")\nendfunction()\ninclude(heart/CMakeLists.txt)\n'
    )
    assert run("cmake", "-P", "host.cmake") == f"-- {wanted}\n"


def test_pio_run_builds_the_project_and_flash_uploads_it(folder, monkeypatch):
    need("arduino-builder")
    need_board("uno")
    install_platforms(folder, monkeypatch, ROOT / "tests/codegen/packages/offline_platform", ["atmelavr"])
    firmfit("generate heart.json -o project --package platformio --board uno")
    run(sys.executable, "-m", "platformio", "run", "-d", "project")
    assert firmfit(
        "verify heart.json clinic.csv --board uno --json --elf project/.pio/build/uno/firmware.elf"
    ).json["passed"]
    # This platform's uploader copies the firmware to the port's path.
    assert "not confirmed" in firmfit("flash heart.json --board uno --port", folder / "uploaded").stdout
    assert firmfit("verify heart.json --board uno --json --elf uploaded").json["passed"]


@pytest.mark.parametrize(
    ("package", "edited"), [("library", "examples/Predict/Predict.ino"), ("platformio", "platformio.ini")]
)
def test_regenerating_keeps_what_users_edit(folder, models, package, edited):
    command = f"generate heart.json -o out --package {package}"
    firmfit(command, "--check", status=1)
    assert not Path("out").exists()
    firmfit(command)
    Path("out", edited).write_text("mine")
    firmfit(command, "--check")
    models["rank"].save("heart.json")
    assert "src/heart.h" in firmfit(command, "--check", status=1).stderr
    firmfit(command)
    assert Path("out", edited).read_text() == "mine"
    assert f"{models['rank'].fingerprint:08X}" in Path("out/src/heart.h").read_text()


def test_a_users_own_file_is_never_overwritten(folder):
    Path("CMakeLists.txt").write_text("project(app)\ntarget_link_libraries(app firmfit::heart)\n")
    assert "is not firmfit's" in firmfit("generate heart.json -o . --package library", status=2).stderr
    assert "project(app)" in Path("CMakeLists.txt").read_text()
    assert not Path("src").exists()
