/* nRF52840-DK at 64 MHz. P0.06 and P0.08 lead to the J-Link's virtual serial port. */
#include "dwt.h"
#include "nrf_uart.h"

void firmfit_board_init(void)
{
    nrf_uart_start(6u, 8u);
    dwt_start();
}

uint32_t firmfit_board_counter(void) { return ticks_since_last(DWT_CYCCNT); }
