/* A part of firmfit's serial link, for firmfit_link.c alone: requests about samples. */
#ifndef FIRMFIT_LINK_SAMPLES_H
#define FIRMFIT_LINK_SAMPLES_H

#include "firmfit_link_measure.h"
#include "firmfit_link_state.h"

/* Bytes for the samples of one call of push. */
#ifndef FIRMFIT_LINK_FIFO
#if defined(__AVR__)
/* An Uno also has to hold two states, the link's and the self-test's. */
#define FIRMFIT_LINK_FIFO (sizeof state < 550u ? 1100u - 2u * sizeof state : 0u)
#else
#define FIRMFIT_LINK_FIFO 4096u
#endif
#endif

/*
 * Samples reach push in two steps. LOAD copies them into a FIFO, which is harmless to repeat. PUSH feeds a part of
 * the FIFO, and has a number: the next number is carried out, and the last one is only answered again.
 */
#define FITTING_SAMPLES ((FIRMFIT_LINK_FIFO) / sizeof(MODEL(sample_t)))
#define FIFO_SAMPLES (FITTING_SAMPLES < 1u ? 1u : FITTING_SAMPLES > 0xFFFFu ? 0xFFFFu : FITTING_SAMPLES)

enum { LOAD_HEAD = 4, PUSH_REQUEST = 11 };
#ifdef FIRMFIT_MODEL_HAS_ALARM
enum { PUSH_REPLY = 19 };
#else
enum { PUSH_REPLY = 14 };
#endif

static MODEL(state_t) state;
static MODEL(sample_t) fifo[FIFO_SAMPLES];
static struct {
    const MODEL(sample_t) *samples;
    unsigned count;
    unsigned ended;
    MODEL(result_t) result;
} block; /* what one call of push takes and gives */
static struct {
    uint32_t measure;
    uint32_t ended;
    MODEL(result_t) result;
#ifdef FIRMFIT_MODEL_HAS_ALARM
    unsigned alarms;
#endif
} last; /* the answer to the last PUSH */

typedef unsigned (*pusher)(MODEL(state_t) *, const MODEL(sample_t) *, unsigned, MODEL(result_t) *);

static unsigned get16(const uint8_t *in) { return in[0] | (unsigned)in[1] << 8; }

/* Not inlined, so that push and the empty function are called by the same instructions. */
CONSTANT(FUNCTION) uint32_t push_ticks(pusher function)
{
    pusher volatile call = function;

    (void)firmfit_board_counter();
    block.ended = call(&state, block.samples, block.count, &block.result);
    return firmfit_board_counter();
}

static uint32_t push_stack(unsigned depth)
{
    pusher volatile call = MODEL(push);
    struct paint paint;

    paint_stack(&paint, depth);
    block.ended = call(&state, block.samples, block.count, &block.result);
    return stack_used(&paint);
}

static uint8_t *init_request(uint8_t *out, unsigned number, const uint8_t *in, unsigned count)
{
    if (count != 0u) { fill(&state, sizeof state, in[0]); }
    MODEL(init)(&state);
    started = 1u;
    last_number = (uint16_t)number;
    return put(put(out, FIFO_SAMPLES, 2u), sizeof state, 4u);
}

static uint8_t *load_request(uint8_t *out, unsigned number, const uint8_t *in, unsigned count)
{
    unsigned sample, byte, at;

    if (count < LOAD_HEAD || !is_next(number)) { return 0; }
    sample = get16(in);
    byte = get16(in + 2);
    for (at = LOAD_HEAD; at < count; at++) {
        if (sample >= FIFO_SAMPLES || byte >= FIRMFIT_MODEL_SAMPLE_BYTES) { return 0; }
        ((uint8_t *)&fifo[sample])[byte++] = in[at];
        if (byte == FIRMFIT_MODEL_SAMPLE_BYTES) {
            byte = 0u;
            sample++;
        }
    }
    return out;
}

static void push_block(uint8_t operation, unsigned depth)
{
    fill(&block.result, sizeof block.result, 0xA5u); /* so that an earlier result cannot pass for this one */
    if (operation == COUNT) {
        last.measure -= push_ticks((pusher)nothing);
        last.measure += push_ticks(MODEL(push));
    } else if (operation == STACK) {
        last.measure = push_stack(depth);
    } else {
        block.ended = MODEL(push)(&state, block.samples, block.count, &block.result);
    }
    if (block.ended != 0u) {
        last.ended += block.ended;
        last.result.FIRMFIT_MODEL_SCORE = block.result.FIRMFIT_MODEL_SCORE;
        last.result.label = block.result.label;
        last.result.flags = block.result.flags;
    }
}

static uint8_t *push_request(uint8_t *out, uint8_t operation, unsigned number, const uint8_t *in, unsigned count)
{
    unsigned first, left, step, from, wanted;

    if (count != PUSH_REQUEST) { return 0; }
    first = get16(in);
    left = get16(in + 2);
    step = get16(in + 4);
    from = get16(in + 8);
    wanted = in[10];
    if (first >= FIFO_SAMPLES || left > FIFO_SAMPLES - first || step == 0u) { return 0; }
    if (from > FIRMFIT_MODEL_RECORD_BYTES || wanted > FIRMFIT_MODEL_RECORD_BYTES - from) { return 0; }
    if (1u + REPLY_HEAD + PUSH_REPLY + wanted + CRC_BYTES > FIRMFIT_LINK_BUFFER) { return 0; }
    if (is_next(number)) {
        last_number = (uint16_t)number;
        last.measure = 0u;
        last.ended = 0u;
        block.samples = &fifo[first];
        do { /* once even for no samples, which push must take too */
            block.count = left < step ? left : step;
            push_block(operation, get16(in + 6));
            block.samples += block.count;
            left -= block.count;
        } while (left != 0u);
#ifdef FIRMFIT_MODEL_HAS_ALARM
        last.alarms = MODEL(alarm_take)(&state);
#endif
    } else if (started == 0u || number != last_number) {
        return 0;
    }
    out = put(put(out, last.measure, 4u), last.ended, 4u);
    out = put(out, (uint32_t)last.result.FIRMFIT_MODEL_SCORE, 4u);
    out = put(out, last.result.label | (unsigned)last.result.flags << 8, 2u);
#ifdef FIRMFIT_MODEL_HAS_ALARM
    out = put(put(out, last.alarms, 4u), MODEL(alarm_state)(&state), 1u);
#endif
    while (wanted-- != 0u) { *out++ = ((const uint8_t *)MODEL(features)(&state))[from++]; }
    return out;
}

#endif
