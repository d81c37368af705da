/* Arduino Uno R3: an ATmega328P. USART0 leads to USB. */
#include "atmega.h"
