/* The port of an FE310 on a 16 MHz crystal, with UART0 on GPIO 16 and 17. One board file includes this. */
#ifndef FIRMFIT_FE310_H
#define FIRMFIT_FE310_H

#include "board.h"

#define PRCI(offset) REGISTER(0x10008000u + (offset))
#define GPIO(offset) REGISTER(0x10012000u + (offset))
#define UART0(offset) REGISTER(0x10013000u + (offset))
#define TOP_BIT 0x80000000u /* ready for an oscillator; full or empty for the UART */
#define UART0_PINS (3u << 16)

enum { HFROSCCFG = 0x00, HFXOSCCFG = 0x04, PLLCFG = 0x08, PLLOUTDIV = 0x0C };
enum { OSCILLATOR_ON = 1 << 30, PLLSEL = 1 << 16, PLLREFSEL = 1 << 17, PLLBYPASS = 1 << 18, DIVBY1 = 1 << 8 };
enum { IOF_EN = 0x38, IOF_SEL = 0x3C };
enum { TXDATA = 0x00, RXDATA = 0x04, TXCTRL = 0x08, RXCTRL = 0x0C, DIV = 0x18 };

void firmfit_board_init(void)
{
    /* Run on the ring oscillator while the PLL's path changes, whatever the boot loader left. */
    PRCI(HFROSCCFG) |= OSCILLATOR_ON;
    PRCI(HFXOSCCFG) |= OSCILLATOR_ON;
    while ((PRCI(HFROSCCFG) & PRCI(HFXOSCCFG) & TOP_BIT) == 0u) {}
    PRCI(PLLCFG) &= ~(uint32_t)PLLSEL;
    PRCI(PLLCFG) |= PLLREFSEL | PLLBYPASS;
    PRCI(PLLOUTDIV) = DIVBY1;
    PRCI(PLLCFG) |= PLLSEL;

    GPIO(IOF_SEL) &= ~UART0_PINS;
    GPIO(IOF_EN) |= UART0_PINS;
    UART0(DIV) = 138u; /* 16 MHz / 115,200 - 1 */
    UART0(TXCTRL) = 1u;
    UART0(RXCTRL) = 1u;
}

int firmfit_board_read(void)
{
    const uint32_t data = UART0(RXDATA); /* this UART has no error flags */

    return (data & TOP_BIT) != 0u ? -1 : (int)(data & 0xFFu);
}

void firmfit_board_write(uint8_t byte)
{
    while ((UART0(TXDATA) & TOP_BIT) != 0u) {}
    UART0(TXDATA) = byte;
}

uint32_t firmfit_board_counter(void)
{
    uint32_t now = 0u;

    __asm__ volatile("csrr %0, mcycle" : "=r"(now));
    return ticks_since_last(now);
}

#endif
