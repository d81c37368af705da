/*
 * The port of an STM32F4 on the 16 MHz oscillator that runs from reset. USART2: TX PA2, RX PA3.
 * One board file includes this.
 */
#ifndef FIRMFIT_STM32F4_H
#define FIRMFIT_STM32F4_H

#include "dwt.h"

#define RCC_AHB1ENR REGISTER(0x40023830u)
#define RCC_APB1ENR REGISTER(0x40023840u)
#define GPIOA(offset) REGISTER(0x40020000u + (offset))
#define USART2(offset) REGISTER(0x40004400u + (offset))
#define TIM2(offset) REGISTER(0x40000000u + (offset))

enum { MODER = 0x00, PUPDR = 0x0C, AFRL = 0x20 };
enum { SR = 0x00, DR = 0x04, BRR = 0x08, CR1 = 0x0C };
enum { TIM_CR1 = 0x00, TIM_CNT = 0x24, TIM_ARR = 0x2C };
enum { ORE = 1 << 3, RXNE = 1 << 5, TXE = 1 << 7, RE = 1 << 2, TE = 1 << 3, UE = 1 << 13 };

static volatile uint32_t *counter;

void firmfit_board_init(void)
{
    RCC_AHB1ENR |= 1u;            /* GPIOA */
    RCC_APB1ENR |= 1u << 17 | 1u; /* USART2, TIM2 */
    (void)RCC_APB1ENR;            /* a peripheral needs two bus cycles after its clock starts */

    GPIOA(AFRL) = (GPIOA(AFRL) & ~0xFF00u) | 0x7700u; /* AF7 */
    GPIOA(PUPDR) = (GPIOA(PUPDR) & ~0xF0u) | 0x40u;   /* a pull-up on RX */
    GPIOA(MODER) = (GPIOA(MODER) & ~0xF0u) | 0xA0u;   /* alternate function */
    USART2(BRR) = 139u;                               /* 16 MHz / 115,200 */
    USART2(CR1) = UE | TE | RE;

    dwt_start();
    counter = &DWT_CYCCNT;
    TIM2(TIM_ARR) = 0xFFFFFFFFu;
    TIM2(TIM_CR1) = 1u;
    if (*counter == 0u) { counter = &TIM2(TIM_CNT); } /* QEMU has no DWT; TIM2 runs on the same clock */
}

int firmfit_board_read(void)
{
    /* Reading SR and then DR also clears overrun, noise and framing errors. */
    return (USART2(SR) & (RXNE | ORE)) != 0u ? (int)(USART2(DR) & 0xFFu) : -1;
}

void firmfit_board_write(uint8_t byte)
{
    while ((USART2(SR) & TXE) == 0u) {}
    USART2(DR) = byte;
}

uint32_t firmfit_board_counter(void) { return ticks_since_last(*counter); }

#endif
