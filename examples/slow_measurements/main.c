/*
 * A wearable on the micro:bit. It scores whenever an input changes, and keeps the results in a
 * ring until the host collects them. Its sensors are synthetic, and its clock runs fast.
 *
 * The host sends the number of the first result that it lacks, and a newline. The answer is a line
 * with the count of results that were overwritten, a line per result, and an empty line. Asking
 * removes nothing, so an answer that is lost on the way can be asked for again.
 */
#include "board.h"
#include "heart.h"

#define TICKS_PER_DAY 160000u /* 10 ms at 16 MHz */
#define AGE_ON_DAY_0_X100 7000u
#define RING 16u

typedef struct {
    int16_t value;
    uint32_t stale_from; /* the first day on which it no longer counts */
} measurement_t;

typedef struct {
    uint32_t day;
    heart_result_t result;
} entry_t;

static measurement_t creatinine, sodium, ejection;
static heart_input_t scored;
static entry_t ring[RING];
static uint32_t results; /* ever stored */

static void store(measurement_t *slot, uint32_t value, uint32_t day, uint32_t days_valid)
{
    slot->value = (int16_t)value;
    slot->stale_from = day + days_valid;
}

/* Stand-ins for sensors, each at its own rate. The blood sensor is off for 25 days in every 100. */
static void measure(uint32_t day)
{
    if (day % 100u < 75u) {
        if (day % 2u == 0u) { store(&sodium, 128u + day % 13u, day, 5u); }
        if (day % 7u == 0u) { store(&creatinine, 90u + day * 17u % 160u, day, 14u); }
    }
    if (day % 30u == 3u) { store(&ejection, 25u + day % 29u, day, 22u); }
}

static int16_t fresh(const measurement_t *slot, uint32_t day, int16_t missing)
{
    return day < slot->stale_from ? slot->value : missing;
}

static int update(int16_t *field, int16_t value)
{
    const int changed = *field != value;

    *field = value;
    return changed;
}

static void score_if_changed(uint32_t day)
{
    const uint32_t age = AGE_ON_DAY_0_X100 + day * 100u / 365u;
    int changes = update(&scored.age_x100, age <= HEART_AGE_X100_MAX ? (int16_t)age : HEART_AGE_X100_MISSING);

    changes += update(&scored.serum_sodium, fresh(&sodium, day, HEART_SERUM_SODIUM_MISSING));
    changes += update(&scored.serum_creatinine_x100, fresh(&creatinine, day, HEART_SERUM_CREATININE_X100_MISSING));
    changes += update(&scored.ejection_fraction, fresh(&ejection, day, HEART_EJECTION_FRACTION_MISSING));
    if (changes != 0) {
        entry_t *entry = &ring[results++ % RING];

        entry->day = day;
        entry->result = heart_predict(&scored);
    }
}

static void print_hex(uint32_t value, char end)
{
    int shift;

    for (shift = 28; shift >= 0; shift -= 4) { firmfit_board_write((uint8_t)"0123456789abcdef"[value >> shift & 15u]); }
    firmfit_board_write((uint8_t)end);
}

static void hand_over(uint32_t wanted)
{
    const uint32_t oldest = results > RING ? results - RING : 0u;
    uint32_t number = wanted > oldest ? wanted : oldest;

    print_hex(number - wanted, '\n');
    for (; number < results; number++) {
        const entry_t *entry = &ring[number % RING];

        print_hex(entry->day, ' ');
        print_hex((uint32_t)entry->result.score, ' ');
        print_hex(entry->result.label, ' ');
        print_hex(entry->result.flags, '\n');
    }
    firmfit_board_write('\n');
}

int main(void)
{
    uint32_t day = 0u, ticks = 0u, wanted = 0u;

    firmfit_board_init();
    while (!heart_self_test()) {} /* a damaged model must not report anything */
    (void)firmfit_board_counter();
    for (;;) {
        const int byte = firmfit_board_read();

        for (ticks += firmfit_board_counter(); ticks >= TICKS_PER_DAY; ticks -= TICKS_PER_DAY, day++) {
            measure(day);
            score_if_changed(day);
        }
        if (byte >= '0' && byte <= '9') {
            wanted = wanted * 10u + (uint32_t)(byte - '0');
        } else if (byte == '\n') {
            hand_over(wanted);
            wanted = 0u;
        }
    }
}
