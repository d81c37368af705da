/* A part of firmfit's serial link, for firmfit_link.c alone: what requests that change a state share. */
#ifndef FIRMFIT_LINK_STATE_H
#define FIRMFIT_LINK_STATE_H

/*
 * A frame may arrive twice, but must not change a state twice. So each change has a number, and only the next
 * number is carried out. A request that starts the state anew may have any.
 */
static uint8_t started; /* whether there has been such a request since the reset */
static uint16_t last_number;

static uint8_t is_next(unsigned number) { return started != 0u && number == (uint16_t)(last_number + 1u); }

/* Volatile, or the loop becomes a call to a C library that may not be linked. */
static void fill(volatile void *object, unsigned size, uint8_t byte)
{
    volatile uint8_t *at = (volatile uint8_t *)object;

    while (size-- != 0u) { *at++ = byte; }
}

#endif
