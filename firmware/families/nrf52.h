/* The port of an nRF52 at 64 MHz. One board file includes this. */
#ifndef FIRMFIT_NRF52_H
#define FIRMFIT_NRF52_H

#include "dwt.h"
#include "nrf52_debug_port.h"
#include "nrf_uart.h"

#define NVMC_ICACHECNF REGISTER(0x4001E540u)

static void nrf52_start(uint32_t tx_pin, uint32_t rx_pin)
{
    nrf52_keep_debug_port_open();
    NVMC_ICACHECNF = 1u; /* without the instruction cache, a count of cycles includes the flash's wait states */
    nrf_uart_start(tx_pin, rx_pin);
    dwt_start();
}

uint32_t firmfit_board_counter(void) { return ticks_since_last(DWT_CYCCNT); }

#endif
