/* NUCLEO-F411RE. PA2 and PA3 lead to the ST-LINK's serial port. */
#include "stm32f4.h"
