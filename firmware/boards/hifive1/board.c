/* The first SiFive HiFive1: an FE310-G000. UART0 leads to USB. */
#include "fe310.h"
