/*
 * For firmware around firmfit's serial link, bare or on Arduino. Later revisions of the nRF52840 and
 * nRF52833 lock their debug port at each reset, and then take no upload until they are erased. It stays
 * open if the firmware passes on the setting that the programmer left in the UICR, as Nordic's own does.
 */
#ifndef FIRMFIT_NRF52_DEBUG_PORT_H
#define FIRMFIT_NRF52_DEBUG_PORT_H

#include <stdint.h>

static inline void nrf52_keep_debug_port_open(void)
{
    enum { PART_52840 = 0x08, FIRST_LOCKING_52840 = 5, PART_52833 = 0x0D, FIRST_LOCKING_52833 = 1 };
    const uint32_t part = *(const volatile uint32_t *)0x10000130u; /* this and the next are in the FICR */
    const uint32_t revision = *(const volatile uint32_t *)0x10000134u;

    if ((part == PART_52840 && revision >= FIRST_LOCKING_52840) ||
        (part == PART_52833 && revision >= FIRST_LOCKING_52833)) {
        const uint32_t uicr_approtect = *(const volatile uint32_t *)0x10001208u;

        *(volatile uint32_t *)0x40000558u = uicr_approtect; /* APPROTECT.DISABLE */
    }
}

#endif
