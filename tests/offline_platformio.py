"""The real PlatformIO, with small local platforms under the official ones' names, since its registry is not reached."""

import json
import shutil

import pytest


def _register(package, kind, version):
    """As PlatformIO notes what it has installed."""
    spec = {"owner": "platformio", "id": None, "name": package.name, "requirements": None, "uri": None}
    record = {"type": kind, "name": package.name, "version": version, "spec": spec}
    (package / ".piopm").write_text(json.dumps(record))


def install_platforms(folder, monkeypatch, source, names):
    """A copy of the platform in `source` under each of the names."""
    dependencies = pytest.importorskip("platformio.dependencies")
    pytest.importorskip("SCons")
    core = folder / "core"
    settings = {"CORE_DIR": str(core), "SETTING_ENABLE_TELEMETRY": "no", "DISABLE_UPGRADE_CHECK": "true"}
    for name, value in settings.items():
        monkeypatch.setenv(f"PLATFORMIO_{name}", value)
    scons = core / "packages/tool-scons"
    version = dependencies.get_core_dependencies()["tool-scons"].lstrip("~")
    scons.mkdir(parents=True)
    (scons / "scons.py").write_text("import SCons.Script\nSCons.Script.main()\n")
    (scons / "package.json").write_text(json.dumps({"name": "tool-scons", "version": version}))
    _register(scons, "tool", version)
    for name in names:
        platform = shutil.copytree(source, core / "platforms" / name)
        manifest = json.loads((platform / "platform.json").read_text()) | {"name": name}
        (platform / "platform.json").write_text(json.dumps(manifest))
        _register(platform, "platform", manifest["version"])
