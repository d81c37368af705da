/* The UART without DMA that the nRF51 and nRF52 share. One board file includes this. */
#ifndef FIRMFIT_NRF_UART_H
#define FIRMFIT_NRF_UART_H

#include "board.h"

#define CLOCK_HFCLKSTART REGISTER(0x40000000u)
#define CLOCK_HFCLKSTARTED REGISTER(0x40000100u)
#define UART(offset) REGISTER(0x40002000u + (offset))

/* Pins, numbered as the UART selects them. Only some nRF52s have a second port. */
#define PINS_PER_PORT 32u
#define P0(bit) (bit)
#define P1(bit) (PINS_PER_PORT + (bit))
#define GPIO(pin, offset) REGISTER(0x50000000u + 0x300u * ((pin) / PINS_PER_PORT) + (offset))
#define GPIO_OUTSET(pin) GPIO(pin, 0x508u)
#define GPIO_PIN_CNF(pin) GPIO(pin, 0x700u + 4u * ((pin) % PINS_PER_PORT))

enum {
    STARTRX = 0x000, STARTTX = 0x008, RXDRDY = 0x108, TXDRDY = 0x11C, ERROR = 0x124, ERRORSRC = 0x480,
    ENABLE = 0x500, PSELTXD = 0x50C, PSELRXD = 0x514, RXD = 0x518, TXD = 0x51C, BAUDRATE = 0x524
};

static void nrf_uart_start(uint32_t tx_pin, uint32_t rx_pin)
{
    CLOCK_HFCLKSTART = 1u; /* the RC oscillator is not exact enough for a UART */
    while (CLOCK_HFCLKSTARTED == 0u) {}
    GPIO_OUTSET(tx_pin) = 1u << (tx_pin % PINS_PER_PORT);
    GPIO_PIN_CNF(tx_pin) = 3u;      /* output, idling high */
    GPIO_PIN_CNF(rx_pin) = 3u << 2; /* input with a pull-up */
    UART(PSELTXD) = tx_pin;
    UART(PSELRXD) = rx_pin;
    UART(BAUDRATE) = 0x01D7E000u; /* 115,200 */
    UART(ENABLE) = 4u;
    UART(STARTTX) = 1u;
    UART(STARTRX) = 1u;
}

int firmfit_board_read(void)
{
    if (UART(RXDRDY) != 0u) {
        UART(RXDRDY) = 0u; /* first, since reading RXD may raise it again for the next byte */
        return (int)(UART(RXD) & 0xFFu);
    }
    if (UART(ERROR) != 0u) { /* the frame's CRC tells the rest */
        UART(ERROR) = 0u;
        UART(ERRORSRC) = 0xFu;
    }
    return -1;
}

void firmfit_board_write(uint8_t byte)
{
    UART(TXDRDY) = 0u;
    UART(TXD) = byte;
    while (UART(TXDRDY) == 0u) {}
}

#endif
