/* Counts one predictor over stored records. Ours and the peers' all run through this same file. */
#include "board.h"
#include "predictor.h"

#ifdef __AVR__
#include <avr/pgmspace.h>
#else
#define PROGMEM
#define pgm_read_byte(address) (*(address))
#endif

static const uint8_t records[] PROGMEM = {
#include "records.h"
};
static record_t record;
static __typeof__(PREDICT(&record)) result;

static void nothing(void) {}

__attribute__((noinline, noclone)) static uint32_t ticks(__typeof__(PREDICT) *volatile function)
{
    __typeof__(result) answer;
    uint32_t count;

    (void)firmfit_board_counter();
    answer = function(&record);
    count = firmfit_board_counter();
    result = answer;
    return count;
}

static void send(uint32_t word)
{
    unsigned byte;

    for (byte = 0u; byte < 4u; byte++) { firmfit_board_write((uint8_t)(word >> 8u * byte)); }
}

int main(void)
{
    unsigned at = 0u, byte;

    firmfit_board_init();
    while (firmfit_board_read() < 0) {}
    while (at < sizeof records) {
        uint32_t count = 0u - ticks((__typeof__(PREDICT) *)nothing);

        for (byte = 0u; byte < RECORD_BYTES; byte++) { ((volatile uint8_t *)&record)[byte] = pgm_read_byte(&records[at++]); }
        count += ticks(PREDICT);
        send(count);
        send((uint32_t)(int32_t)ANSWER(result));
    }
    for (;;) { (void)firmfit_board_read(); }
}
