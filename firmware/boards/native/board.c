/* The host itself. Standard input and output stand in for a UART. */
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include "board.h"

void firmfit_board_init(void)
{
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
}

int firmfit_board_read(void)
{
    int byte;

    fflush(stdout);
    byte = getchar();
    if (byte == EOF) { exit(0); }
    return byte;
}

void firmfit_board_write(uint8_t byte) { putchar(byte); }

uint32_t firmfit_board_counter(void) { return 0u; }
