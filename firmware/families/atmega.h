/* The port of an ATmega at 16 MHz, on USART0 and Timer1. One board file includes this. */
#ifndef FIRMFIT_ATMEGA_H
#define FIRMFIT_ATMEGA_H

#include <avr/interrupt.h>
#include <avr/io.h>

#include "board.h"

static volatile uint16_t overflows;

ISR(TIMER1_OVF_vect) { overflows++; }

void firmfit_board_init(void)
{
    UBRR0 = 16; /* at double speed, 117,647 baud: 2.1% fast, and the nearest that 16 MHz gives */
    UCSR0A = _BV(U2X0);
    UCSR0C = _BV(UCSZ01) | _BV(UCSZ00);
    UCSR0B = _BV(RXEN0) | _BV(TXEN0);
    TCCR1A = 0;
    TCCR1B = _BV(CS10); /* no prescaler */
    TIMSK1 = _BV(TOIE1);
}

int firmfit_board_read(void)
{
    cli(); /* the overflow interrupt is for a measurement only, and must not mark the stack later */
    return bit_is_set(UCSR0A, RXC0) ? UDR0 : -1; /* reading UDR0 also clears the error flags */
}

void firmfit_board_write(uint8_t byte)
{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = byte;
}

/* Restarting the timer keeps its interrupt out of any measurement under 65,536 cycles. */
uint32_t firmfit_board_counter(void)
{
    uint32_t ticks;

    cli();
    ticks = TCNT1;
    if (bit_is_set(TIFR1, TOV1) && ticks < 0x8000u) { ticks += 0x10000u; }
    ticks += (uint32_t)overflows << 16;
    overflows = 0u;
    TCNT1 = 0u;
    TIFR1 = _BV(TOV1);
    sei();
    return ticks;
}

#endif
