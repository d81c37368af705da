/* An STM32F405 or F407. On the STM32F4 Discovery, PA2 and PA3 need a serial adapter. */
#include "stm32f4.h"
