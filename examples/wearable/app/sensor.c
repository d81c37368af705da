/* sensor.h for an ADXL345. */
#include "sensor.h"

#include "adxl345_registers.h"
#include "platform.h"

static uint8_t read_register(uint8_t address)
{
    uint8_t value;

    platform_sensor_read(address, &value, 1u);
    return value;
}

static int16_t axis(const uint8_t *bytes)
{
    return (int16_t)(bytes[0] | (unsigned)bytes[1] << 8);
}

/* A sample has a field, and its constants, only for the axes that the model uses. */
static void convert(const uint8_t *bytes, fall_sample_t *sample)
{
#ifdef FALL_ACC_X_MAX
    sample->acc_x = axis(&bytes[0]);
#endif
#ifdef FALL_ACC_Y_MAX
    sample->acc_y = axis(&bytes[2]);
#endif
#ifdef FALL_ACC_Z_MAX
    sample->acc_z = axis(&bytes[4]);
#endif
}

void sensor_start(void)
{
    platform_sensor_write(POWER_CTL, 0u);
    platform_sensor_write(INT_ENABLE, 0u);
    platform_sensor_write(BW_RATE, BW_RATE_50_HZ);
    platform_sensor_write(DATA_FORMAT, DATA_FORMAT_FULL_RES | DATA_FORMAT_16_G);
    platform_sensor_write(FIFO_CTL, FIFO_CTL_BYPASS);
    platform_sensor_write(FIFO_CTL, FIFO_CTL_STREAM | SENSOR_WATERMARK);
    platform_sensor_write(INT_ENABLE, INT_WATERMARK);
    platform_sensor_write(POWER_CTL, POWER_CTL_MEASURE);
}

bool sensor_drain(sensor_batch_t *batch)
{
    /* Before the samples, since reading those clears the overrun bit. */
    const uint8_t source = read_register(INT_SOURCE);
    const unsigned count = read_register(FIFO_STATUS) & FIFO_STATUS_ENTRIES;
    unsigned i;

    if (count < SENSOR_WATERMARK || count > SENSOR_MOST_SAMPLES) { return false; }
    batch->count = count;
    /* The FIFO may have filled up between those two reads. */
    batch->follows_gap = (source & INT_OVERRUN) != 0u || count >= FIFO_LEVELS;
    for (i = 0u; i < count; i++) {
        uint8_t bytes[DATA_BYTES];

        platform_sensor_read(DATAX0, bytes, DATA_BYTES);
        convert(bytes, &batch->samples[i]);
    }
    return true;
}
