/*
 * The device's side of firmfit's serial link. Define the three board functions, and call
 * firmfit_link_poll() from your main loop. It needs no heap and no interrupt.
 */
#ifndef FIRMFIT_LINK_H
#define FIRMFIT_LINK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The next received byte, or -1 if none is waiting. */
int firmfit_board_read(void);
/* Send one byte, waiting for room if need be. */
void firmfit_board_write(uint8_t byte);
/* CPU cycles since the last call, or always 0 on a board that cannot count them. */
uint32_t firmfit_board_counter(void);

/* Take in the bytes that are waiting, and answer the request that they complete, if any. */
void firmfit_link_poll(void);

#ifdef __cplusplus
}
#endif

#endif
