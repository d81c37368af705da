/* nRF52840-DK. P0.06 and P0.08 lead to one of the J-Link's serial ports. */
#include "nrf52.h"

void firmfit_board_init(void) { nrf52_start(P0(6u), P0(8u)); }
