/* The cycle counter of the Cortex-M4's data watchpoint and trace unit. */
#ifndef FIRMFIT_DWT_H
#define FIRMFIT_DWT_H

#include "board.h"

#define DWT_CYCCNT REGISTER(0xE0001004u)

static inline void dwt_start(void)
{
    REGISTER(0xE000EDFCu) |= 1u << 24; /* DEMCR: TRCENA */
    REGISTER(0xE0001000u) |= 1u;       /* DWT_CTRL: CYCCNTENA */
}

#endif
