from pathlib import Path

from SCons.Script import AlwaysBuild, DefaultEnvironment

env = DefaultEnvironment()
env.Replace(
    UPLOADER=str(Path(env.PioPlatform().get_dir(), "uploader.py")),
    UPLOADERFLAGS=["-own-flag"],
    UPLOADCMD='"$PYTHONEXE" "$UPLOADER" $UPLOADERFLAGS',
)
AlwaysBuild(env.Alias("upload", None, env.VerboseAction("$UPLOADCMD", "Uploading")))
