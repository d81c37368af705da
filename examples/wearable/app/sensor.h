/* The accelerometer, which collects samples in its FIFO while the CPU sleeps. */
#ifndef SENSOR_H
#define SENSOR_H

#include <stdbool.h>

#include "fall.h"

#define SENSOR_RATE_MILLIHERTZ 50000u
#define SENSOR_MOST_SAMPLES 33u /* the FIFO's 32, and one in the output registers */

/* It wakes the CPU at half a FIFO, which leaves 0.3 s to answer. A hop is a multiple, so no result has to wait. */
#define SENSOR_WATERMARK 16u

typedef struct {
    fall_sample_t samples[SENSOR_MOST_SAMPLES];
    unsigned count;
    bool follows_gap; /* samples before these may have been lost */
} sensor_batch_t;

/* Start measuring with an empty FIFO, whatever state the sensor was in. */
void sensor_start(void);

/* Take all samples out of the FIFO. False if it has not reached the watermark, or the sensor does not answer. */
bool sensor_drain(sensor_batch_t *batch);

#endif
