/* BBC micro:bit v2: an nRF52833. P0.06 and P1.08 lead to the USB interface chip. */
#include "nrf52.h"

void firmfit_board_init(void) { nrf52_start(P0(6u), P1(8u)); }
