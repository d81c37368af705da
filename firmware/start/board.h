/* What each folder under boards/ provides, besides the link's three functions. */
#ifndef FIRMFIT_BOARD_H
#define FIRMFIT_BOARD_H

#include "firmfit_link.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

/* Start the clock, the counter, and the UART at 115,200 baud, 8N1. */
void firmfit_board_init(void);

/* For a counter that runs freely: its advance since the last call. */
static inline uint32_t ticks_since_last(uint32_t now)
{
    static uint32_t last;
    const uint32_t ticks = now - last;

    last = now;
    return ticks;
}

#endif
