/* A part of firmfit's serial link, for firmfit_link.c alone: requests about records. */
#ifndef FIRMFIT_LINK_RECORDS_H
#define FIRMFIT_LINK_RECORDS_H

#include "firmfit_link_measure.h"

#define TOP_BIT 0x8000u /* of an argument. In an input's index, it stands for the top bit of an unsigned. */

enum { ANSWER_BYTES = 6 };

static unsigned held; /* bytes of `record` that have arrived */
/* Filling the bytes is filling the fields by name: firmfit_first_difference() checks each one's place and type. */
static union {
    MODEL(input_t) fields;
    uint8_t bytes[FIRMFIT_MODEL_RECORD_BYTES];
} record;

#ifndef FIRMFIT_MODEL_SAMPLE_BYTES /* or else COUNT and STACK measure push */
typedef MODEL(result_t) (*predictor)(const MODEL(input_t) *);

/* Not inlined, so that the model and the empty function are called by the same instructions. */
CONSTANT(FUNCTION) uint32_t predict_ticks(predictor function)
{
    predictor volatile call = function;

    (void)firmfit_board_counter();
    (void)call(&record.fields);
    return firmfit_board_counter();
}

static uint32_t predict_stack(unsigned depth)
{
    predictor volatile call = MODEL(predict);
    struct paint paint;

    paint_stack(&paint, depth);
    (void)call(&record.fields);
    return stack_used(&paint);
}
#endif

/* Six bytes about the record that has just become complete. */
static uint8_t *answer(uint8_t *out, uint8_t operation, unsigned argument)
{
    uint32_t value = 0u;
    unsigned extra = 0u;

    if (operation == PREDICT) {
        const MODEL(result_t) result = MODEL(predict)(&record.fields);

        value = (uint32_t)result.FIRMFIT_MODEL_SCORE;
        extra = result.label | (unsigned)result.flags << 8;
#ifndef FIRMFIT_MODEL_SAMPLE_BYTES
    } else if (operation == COUNT) {
        value = predict_ticks(MODEL(predict)) - predict_ticks((predictor)nothing);
    } else if (operation == STACK) {
        value = predict_stack(argument);
#endif
#ifdef FIRMFIT_MODEL_HAS_SCORES
    } else if (operation == SCORES) {
        value = firmfit_model_scores(&record.fields, argument, &extra);
#endif
    } else {
        unsigned input = argument < TOP_BIT ? argument : argument - TOP_BIT + ~(~0u >> 1);
        const unsigned end = operation == TERM ? input + 1u : CONSTANT(INPUT_COUNT);

        for (; input < end; input++) {
            const MODEL(term_t) term = MODEL(explain)(&record.fields, input);

            value = value * 3u + (uint32_t)term.term;
            extra = extra * 3u + term.status;
        }
    }
    return put(put(out, value, 4u), extra, 2u);
}

/* Answers overwrite the request, so it first moves to the far end of the buffer. */
static uint8_t *answer_records(uint8_t *out, uint8_t operation, unsigned argument, const uint8_t *in, unsigned count)
{
    uint8_t *const end = buffer + FIRMFIT_LINK_BUFFER;
    uint8_t *next = end;

    while (count != 0u) { *--next = in[--count]; }
    while (next != end) {
        record.bytes[held++] = *next++;
        if (held == FIRMFIT_MODEL_RECORD_BYTES) {
            held = 0u;
            if (next - out < ANSWER_BYTES || end - out < ANSWER_BYTES + CRC_BYTES) { return 0; }
            out = answer(out, operation, argument);
        }
    }
    return out;
}

#endif
