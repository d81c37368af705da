/* A stand-in for the sensor chip. Its bus is platform_sensor_read and platform_sensor_write. */
#ifndef EMULATED_ADXL345_H
#define EMULATED_ADXL345_H

#include <stdbool.h>
#include <stdint.h>

/* One period of 20 ms has passed, in which the chip felt this x, y and z. */
void adxl345_feel(const int16_t *acceleration);

/* Without power it forgets its samples and settings, and does not answer. */
void adxl345_power(bool is_on);

bool adxl345_int1(void);

#endif
