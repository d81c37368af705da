/* Arduino Mega 2560: an ATmega2560. USART0 leads to USB. */
#include "atmega.h"
