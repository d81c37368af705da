/* The registers and bits of the ADXL345 that this application uses, by their names in its data sheet. */
#ifndef ADXL345_REGISTERS_H
#define ADXL345_REGISTERS_H

#define BW_RATE 0x2Cu
#define BW_RATE_50_HZ 0x09u

#define POWER_CTL 0x2Du
#define POWER_CTL_MEASURE 0x08u

#define INT_ENABLE 0x2Eu /* unless INT_MAP is changed, each interrupt goes to the pin INT1 */
#define INT_SOURCE 0x30u
#define INT_WATERMARK 0x02u
#define INT_OVERRUN 0x01u

#define DATA_FORMAT 0x31u
#define DATA_FORMAT_FULL_RES 0x08u /* 256 counts per g, in any range */
#define DATA_FORMAT_16_G 0x03u

#define DATAX0 0x32u /* x, y and z follow from here, low byte first. Reading them takes a sample out of the FIFO. */
#define DATA_BYTES 6u

#define FIFO_CTL 0x38u
#define FIFO_CTL_BYPASS 0x00u /* empties the FIFO */
#define FIFO_CTL_STREAM 0x80u /* a full FIFO drops its oldest sample */
#define FIFO_CTL_SAMPLES 0x1Fu /* the watermark */

#define FIFO_STATUS 0x39u
#define FIFO_STATUS_ENTRIES 0x3Fu

#define FIFO_LEVELS 32u

#endif
