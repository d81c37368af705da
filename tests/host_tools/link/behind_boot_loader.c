/*
 * behind_boot_loader MCU FIRMWARE.elf LOADER.hex: an Arduino on the master side of a pty. Opening the other
 * side resets it. The boot loader's time follows the clock, however fast or busy this computer is.
 */
#define main without_boot_loader
#include "simavr_uart.h"
#undef main

#include <sim_hex.h>
#include <time.h>

static double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int count, char **arguments)
{
    struct pollfd host = {STDIN_FILENO, POLLIN, 0};
    uint32_t size, start;
    uint8_t *loader = read_ihex_file(arguments[3], &size, &start);
    double opened;

    load(arguments[1], arguments[2]);
    /* Debian's build of optiboot ends 20 bytes past the flash. Its jumps are relative, so it can lie lower. */
    if (start + size > avr->flashend + 1) { start -= 512; }
    avr_loadcode(avr, loader, size, start);
    avr->codeend = avr->flashend;
    avr->pc = avr->reset_pc = start; /* as the BOOTRST fuse has it */
    avr_regbit_set(avr, avr->reset_flags.extrf);
    fputs("ready\n", stderr);
    while (poll(&host, 1, 0) > 0 && (host.revents & POLLHUP) != 0) { usleep(1000); }
    opened = seconds();

    while (avr->pc >= start) {
        const int has_spoken = poll(&host, 1, 10) > 0;
        const double cycles = (seconds() - opened) * HERTZ;

        while (avr->pc >= start && (double)avr->cycle < cycles) { run_a_turn(); }
        if (has_spoken) { pass_bytes(); }
    }
    fprintf(stderr, "The firmware started after %.2f s.\n", (double)avr->cycle / HERTZ);
    for (;;) {
        run_a_turn();
        pass_bytes();
    }
}
