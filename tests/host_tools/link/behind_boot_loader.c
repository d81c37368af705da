/*
 * behind_boot_loader MCU FIRMWARE.elf LOADER.hex SOCKET: an Arduino that has just been reset, with its UART on
 * standard input and output. Its time passes only when it is told to, however fast or busy this computer is.
 *
 * For each double that comes on the descriptor SOCKET, it runs so many seconds. It answers with another double: the
 * time at which the firmware started, or 0 while the boot loader runs.
 */
#define main without_boot_loader
#include "simavr_uart.h"
#undef main

#include <sim_hex.h>

int main(int count, char **arguments)
{
    const int socket = atoi(arguments[4]);
    uint32_t size, start;
    uint8_t *loader = read_ihex_file(arguments[3], &size, &start);
    double seconds, now = 0, started = 0;

    load(arguments[1], arguments[2]);
    /* Debian's build of optiboot ends 20 bytes past the flash. Its jumps are relative, so it can lie lower. */
    if (start + size > avr->flashend + 1) { start -= 512; }
    avr_loadcode(avr, loader, size, start);
    avr->codeend = avr->flashend;
    avr->pc = avr->reset_pc = start; /* as the BOOTRST fuse has it */
    avr_regbit_set(avr, avr->reset_flags.extrf);

    while (read(socket, &seconds, sizeof seconds) == sizeof seconds) {
        for (now += seconds; (double)avr->cycle < now * HERTZ;) {
            run_a_turn();
            pass_bytes();
            if (started == 0 && avr->pc < start) { started = (double)avr->cycle / HERTZ; }
        }
        if (write(socket, &started, sizeof started) != sizeof started) { return 1; }
    }
    return 0;
}
