/* A part of firmfit's serial link, for firmfit_link.c alone: the time and the stack of a call. */
#ifndef FIRMFIT_LINK_MEASURE_H
#define FIRMFIT_LINK_MEASURE_H

/* A call of this is subtracted from each time. */
static void nothing(void) {}

#ifdef FIRMFIT_PAINT_STACK /* only where no interrupt and no other task shares the stack */
#if defined(__AVR__)
#include <avr/io.h> /* for the stack pointer */
#endif

extern uint8_t _end[];

struct paint {
    volatile uint8_t *top, *bottom;
};

/* This and the next must use no stack of their own. The measured call goes between them. */
static inline __attribute__((always_inline)) void paint_stack(struct paint *paint, unsigned depth)
{
    volatile uint8_t *top, *byte, *bottom;

#if defined(__AVR__)
    top = (uint8_t *)(SP + 1);
#elif defined(__riscv)
    __asm__ volatile("mv %0, sp" : "=r"(top));
#else
    __asm__ volatile("mov %0, sp" : "=r"(top));
#endif
    bottom = (uintptr_t)top - (uintptr_t)_end > depth ? top - depth : _end;
    for (byte = bottom; byte < top; byte++) { *byte = 0xA5u; }
    paint->top = top;
    paint->bottom = bottom;
}

static inline __attribute__((always_inline)) uint32_t stack_used(const struct paint *paint)
{
    volatile uint8_t *byte;

    for (byte = paint->bottom; byte < paint->top && *byte == 0xA5u; byte++) {}
#ifdef __riscv
    byte -= (uintptr_t)byte % 16u; /* frames grow in steps of 16, written or not */
#endif
    return (uint32_t)(paint->top - byte);
}
#else
struct paint {
    uint8_t none;
};

#define paint_stack(paint, depth) ((void)(paint), (void)(depth))
#define stack_used(paint) 0xFFFFFFFFu
#endif

#endif
