/* BBC micro:bit v1: an nRF51822 at 16 MHz. P0.24 and P0.25 lead to the USB interface chip. */
#include "nrf_uart.h"

/* The nRF51 has neither DWT nor SysTick. TIMER0 is its one 32-bit timer. */
#define TIMER0(offset) REGISTER(0x40008000u + (offset))

enum { START = 0x000, CAPTURE0 = 0x040, BITMODE = 0x508, PRESCALER = 0x510, CC0 = 0x540 };

void firmfit_board_init(void)
{
    nrf_uart_start(P0(24u), P0(25u));
    TIMER0(BITMODE) = 3u;   /* 32 bits */
    TIMER0(PRESCALER) = 0u; /* 16 MHz */
    TIMER0(START) = 1u;
}

uint32_t firmfit_board_counter(void)
{
    TIMER0(CAPTURE0) = 1u;
    return ticks_since_last(TIMER0(CC0));
}
