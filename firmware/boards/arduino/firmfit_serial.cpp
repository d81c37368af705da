/* The board functions of firmfit's serial link on Serial, for any board with the Arduino framework. */
#include <Arduino.h>

#include "firmfit_link.h"

int firmfit_board_read(void) { return Serial.read(); }

void firmfit_board_write(uint8_t byte) { Serial.write(byte); }

uint32_t firmfit_board_counter(void) { return 0u; } /* the framework has no cycle counter */
