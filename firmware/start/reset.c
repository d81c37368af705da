/* From reset to main() on Cortex-M and RV32. A fault restarts the firmware, which the host notices. */
#include "board.h"

extern uint32_t _data_load[], _data_start[], _data_end[], _bss_start[], _end[], _stack_top[];
int main(void);
void firmfit_start(void);

void firmfit_start(void)
{
    /* Volatile, or the loops become calls to a C library that is not linked. */
    volatile uint32_t *word;
    const uint32_t *load = _data_load;

    for (word = _data_start; (uintptr_t)word < (uintptr_t)_data_end; word++) { *word = *load++; }
    for (word = _bss_start; (uintptr_t)word < (uintptr_t)_end; word++) { *word = 0u; }
    (void)main();
}

#ifdef __riscv
__asm__(".section .vectors, \"ax\"\n"
        ".balign 4\n"
        ".global firmfit_reset\n"
        "firmfit_reset:\n"
        "    csrci mstatus, 8\n"
        "    la t0, firmfit_reset\n"
        "    csrw mtvec, t0\n"
        "    la sp, _stack_top\n"
        "    j firmfit_start\n"
        ".previous");
#else
void firmfit_reset(void);

void firmfit_reset(void)
{
#ifdef __ARM_FP
    REGISTER(0xE000ED88u) |= 0xFu << 20; /* CPACR: allow the FPU */
    __asm__ volatile("dsb\n isb");
#endif
    firmfit_start();
}

static void fault(void)
{
    REGISTER(0xE000ED0Cu) = 0x05FA0004u; /* AIRCR: SYSRESETREQ */
    for (;;) {}
}

/*
 * A Cortex-M0 lacks the three faults after HardFault, and their vectors are zero. That is how a
 * micro:bit v2 tells an image for the v1, and refuses it. No interrupt is enabled, so the table ends there.
 */
#ifdef __thumb2__
#define FURTHER_FAULT (uintptr_t)fault
#else
#define FURTHER_FAULT 0u
#endif
__attribute__((section(".vectors"), used)) static const uintptr_t vectors[] = {
    (uintptr_t)_stack_top, (uintptr_t)firmfit_reset, (uintptr_t)fault, (uintptr_t)fault,
    FURTHER_FAULT, FURTHER_FAULT, FURTHER_FAULT};
#endif
