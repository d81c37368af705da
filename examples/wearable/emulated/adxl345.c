/*
 * The FIFO of an ADXL345 in stream mode, as its data sheet describes it. It holds the latest 32 samples. The
 * watermark bit is set while it has as many as FIFO_CTL asks for. The overrun bit is set when it is full, and
 * cleared by reading a sample. The real chip can hold a 33rd in its output registers.
 */
#include "adxl345.h"

#include "adxl345_registers.h"
#include "platform.h"

#define REGISTERS 0x40u

static bool is_powered = true;
static uint8_t registers[REGISTERS];
static const int16_t *fifo[FIFO_LEVELS];
static unsigned oldest, entries;

static void drop_oldest(void)
{
    oldest = (oldest + 1u) % FIFO_LEVELS;
    entries--;
}

/* The recording can stand for these settings only. With any others there are no samples. */
static bool is_streaming(void)
{
    return registers[POWER_CTL] == POWER_CTL_MEASURE && registers[BW_RATE] == BW_RATE_50_HZ &&
           registers[DATA_FORMAT] == (DATA_FORMAT_FULL_RES | DATA_FORMAT_16_G) &&
           (registers[FIFO_CTL] & ~FIFO_CTL_SAMPLES) == FIFO_CTL_STREAM;
}

static uint8_t interrupts(void)
{
    uint8_t source = 0u;

    if (entries >= (registers[FIFO_CTL] & FIFO_CTL_SAMPLES)) { source |= INT_WATERMARK; }
    if (entries == FIFO_LEVELS) { source |= INT_OVERRUN; }
    return source;
}

void adxl345_feel(const int16_t *acceleration)
{
    if (!is_streaming()) { return; }
    if (entries == FIFO_LEVELS) { drop_oldest(); }
    fifo[(oldest + entries) % FIFO_LEVELS] = acceleration;
    entries++;
}

void adxl345_power(bool is_on)
{
    is_powered = is_on;
    if (!is_on) {
        registers[POWER_CTL] = registers[INT_ENABLE] = registers[DATA_FORMAT] = registers[FIFO_CTL] = 0u;
        entries = 0u;
    }
}

bool adxl345_int1(void)
{
    return (interrupts() & registers[INT_ENABLE]) != 0u;
}

void platform_sensor_write(uint8_t address, uint8_t value)
{
    if (!is_powered) { return; }
    registers[address % REGISTERS] = value;
    if (address == FIFO_CTL && (value & ~FIFO_CTL_SAMPLES) == FIFO_CTL_BYPASS) { entries = 0u; }
}

static bool is_data(unsigned address)
{
    return address >= DATAX0 && address < DATAX0 + DATA_BYTES;
}

static uint8_t value_of(unsigned address)
{
    if (!is_powered) { return 0xFFu; } /* the bus is pulled up */
    if (address == INT_SOURCE) { return interrupts(); }
    if (address == FIFO_STATUS) { return (uint8_t)entries; }
    if (is_data(address) && entries != 0u) {
        const uint16_t axis = (uint16_t)fifo[oldest][(address - DATAX0) / 2u];

        return (uint8_t)((address - DATAX0) % 2u == 0u ? axis : axis >> 8);
    }
    return registers[address % REGISTERS];
}

void platform_sensor_read(uint8_t address, uint8_t *values, unsigned count)
{
    unsigned i;

    for (i = 0u; i < count; i++) { values[i] = value_of(address + i); }
    if (is_data(address) && entries != 0u) { drop_oldest(); }
}
