/* Firmware of one's own for the micro:bit, with its own start-up code and drivers, that adds the link. */
#include "firmfit_link.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART(offset) REGISTER(0x40002000u + (offset))

int firmfit_board_read(void)
{
    if (UART(0x108) == 0u) { return -1; } /* RXDRDY */
    UART(0x108) = 0u;
    return (int)(UART(0x518) & 0xFFu);
}

void firmfit_board_write(uint8_t byte)
{
    UART(0x11C) = 0u; /* TXDRDY */
    UART(0x51C) = byte;
    while (UART(0x11C) == 0u) {}
}

uint32_t firmfit_board_counter(void) { return 0u; } /* profile then says "unavailable" */

extern uint32_t bss_start[], bss_end[], stack_top[];
void reset(void);

void reset(void)
{
    const char *banner = "my firmware 1.0\r\n"; /* the host skips whatever is no frame */
    volatile uint32_t *word;

    for (word = bss_start; word != bss_end; word++) { *word = 0u; }
    REGISTER(0x40000000u) = 1u; /* start the crystal */
    while (REGISTER(0x40000100u) == 0u) {}
    REGISTER(0x50000508u) = REGISTER(0x50000518u) = 1u << 24; /* TX is an output, idling high */
    REGISTER(0x50000764u) = 0u;                               /* RX is an input */
    UART(0x50C) = 24u;
    UART(0x514) = 25u;
    UART(0x524) = 0x01D7E000u; /* 115,200 baud */
    UART(0x500) = 4u;
    UART(0x000) = UART(0x008) = 1u;
    while (*banner != '\0') { firmfit_board_write((uint8_t)*banner++); }

    for (;;) {
        /* ... the firmware's own work ... */
        firmfit_link_poll();
    }
}

__attribute__((section(".vectors"), used)) static const uintptr_t vectors[] = {(uintptr_t)stack_top, (uintptr_t)reset};
