/*
 * platform.h on an emulated micro:bit, which has no ADXL345. The sensor plays the recording in scene.h.
 *
 * Time passes only in platform_sleep, so every run gives the same log, however busy the computer is.
 */
#include "platform.h"

#include "adxl345.h"
#include "board.h"
#include "scene.h"

#define PERIOD_MILLIS 20u
#define SPEED_UP 200u

/* Of the nRF51. */
#define TIMER1(offset) REGISTER(0x40009000u + (offset))
#define UART_INTENSET REGISTER(0x40002304u)
#define NVIC_ISER REGISTER(0xE000E100u)
#define NVIC_ICPR REGISTER(0xE000E280u)

enum { START = 0x000, STOP = 0x004, CLEAR = 0x00C, COMPARE0 = 0x140, INTENSET = 0x304, PRESCALER = 0x510, CC0 = 0x540 };
enum { UART_INT_RXDRDY = 1 << 2, TIMER_INT_COMPARE0 = 1 << 16, TIMER_1_MHZ = 4 };
enum { UART_IRQ = 1 << 2, TIMER1_IRQ = 1 << 9 };

static uint32_t periods; /* that have passed */

void platform_init(void)
{
    firmfit_board_init();
    /* A masked interrupt still ends WFI, and needs no handler. Nor can it slip in just before the sleep. */
    __asm__ volatile("cpsid i");
    TIMER1(PRESCALER) = TIMER_1_MHZ;
    TIMER1(INTENSET) = TIMER_INT_COMPARE0;
    UART_INTENSET = UART_INT_RXDRDY;
    NVIC_ISER = UART_IRQ | TIMER1_IRQ;
}

uint32_t platform_millis(void)
{
    return periods * PERIOD_MILLIS;
}

static bool is_within(uint32_t from, uint32_t until)
{
    return periods >= from && periods < until;
}

static void pass_one_period(void)
{
    if (periods < SCENE_SAMPLES) { adxl345_feel(scene_samples[periods]); }
    periods++;
    adxl345_power(periods <= SCENE_SAMPLES && !is_within(SCENE_UNPOWERED_FROM, SCENE_UNPOWERED_UNTIL));
}

/* The timer stands in for the sensor's pin. A byte from the host ends the sleep early. */
static void sleep_for(uint32_t microseconds)
{
    TIMER1(CLEAR) = 1u;
    TIMER1(COMPARE0) = 0u;
    TIMER1(CC0) = microseconds;
    NVIC_ICPR = UART_IRQ | TIMER1_IRQ; /* one whose cause is still there stays pending */
    TIMER1(START) = 1u;
#ifndef NO_WFI /* Unicorn has no interrupts */
    __asm__ volatile("dsb\n wfi" ::: "memory");
#endif
    TIMER1(STOP) = 1u;
}

void platform_sleep(uint32_t deadline)
{
    const uint32_t fell_asleep = platform_millis();

    while (!adxl345_int1() && (int32_t)(deadline - platform_millis()) > 0) { pass_one_period(); }
    /* As if something else, such as a radio or a flash erase, held the CPU. */
    while (is_within(SCENE_BUSY_FROM, SCENE_BUSY_UNTIL)) { pass_one_period(); }
    if (platform_millis() != fell_asleep) { sleep_for((platform_millis() - fell_asleep) * (1000u / SPEED_UP)); }
}

int platform_host_read(void)
{
    return firmfit_board_read();
}

void platform_host_write(uint8_t byte)
{
    firmfit_board_write(byte);
}
