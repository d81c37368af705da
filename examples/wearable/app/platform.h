/* All that the application needs of a board. For a real one, write these functions in place of emulated/. */
#ifndef PLATFORM_H
#define PLATFORM_H

#include <stdint.h>

/* Start the clock, the sensor's bus and the host's UART, and let each of them end a sleep. */
void platform_init(void);

/* Milliseconds since then, asleep or not. It may wrap. */
uint32_t platform_millis(void);

/*
 * Sleep until the sensor's INT1 pin is high, the host has sent a byte, or platform_millis() reaches `deadline`.
 * If one of them is so already, return at once. Returning early does no harm.
 */
void platform_sleep(uint32_t deadline);

/*
 * One transaction each, over SPI or I2C. A read goes on to the following registers, and one that fails gives
 * 0x00 or 0xFF. The FIFO needs 5 us between two reads, which only a fast SPI has to wait for.
 */
void platform_sensor_write(uint8_t address, uint8_t value);
void platform_sensor_read(uint8_t address, uint8_t *values, unsigned count);

/* The host's next byte, or -1 if there is none. */
int platform_host_read(void);
void platform_host_write(uint8_t byte);

#endif
