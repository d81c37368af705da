from SCons.Script import AlwaysBuild, Copy, Default, DefaultEnvironment

env = DefaultEnvironment()
env.Replace(
    CC="avr-gcc", CXX="avr-g++", AR="avr-ar", RANLIB="avr-ranlib", PROGNAME="firmware", PROGSUFFIX=".elf"
)
env.Append(
    CCFLAGS=["-mmcu=atmega328p", "-Os", "-ffunction-sections", "-fdata-sections"],
    CXXFLAGS=["-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics"],
    LINKFLAGS=["-mmcu=atmega328p", "-Wl,--gc-sections"],
)
program = env.BuildProgram()
AlwaysBuild(env.Alias("upload", program, Copy("$UPLOAD_PORT", "$SOURCE")))
Default(program)
