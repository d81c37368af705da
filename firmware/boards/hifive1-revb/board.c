/* SiFive HiFive1 Rev B: an FE310-G002. UART0 leads to the J-Link's first serial port. */
#include "fe310.h"
