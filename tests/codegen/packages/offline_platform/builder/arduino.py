from SCons.Script import DefaultEnvironment

CORE = "/usr/share/arduino/hardware/arduino/avr"

env = DefaultEnvironment()
env.Append(
    CPPDEFINES=[("F_CPU", "16000000L"), ("DECIMAL_DIG", "__DECIMAL_DIG__")],
    CPPPATH=[f"{CORE}/cores/arduino", f"{CORE}/variants/standard"],
)
env.Prepend(LIBS=[env.BuildLibrary("$BUILD_DIR/core", f"{CORE}/cores/arduino", "+<*.c> +<*.cpp>")])
