/* A part of firmfit's serial link, for firmfit_link.c alone: steps of the model's alarm. */
#ifndef FIRMFIT_LINK_ALARM_H
#define FIRMFIT_LINK_ALARM_H

#include "firmfit_link_measure.h"
#include "firmfit_link_state.h"

/* A step is an action, a label and a count. Its outcome is as long, and takes its place in the buffer. */
enum { STEP_BYTES = 6, MOST_RESULTS = 256 };
enum { STEP_RESTART, STEP_RESULTS, STEP_SKIP, STEP_TAKE, STEP_COUNT, STEP_STACK };

#ifdef FIRMFIT_MODEL_SAMPLE_BYTES
#include "firmfit_link_samples.h"

/* The very alarm that push updates, which is read as an application reads it. */
#define THE_ALARM (state.alarm)

static void restart_alarm(uint8_t dirt, unsigned is_dirty)
{
    if (is_dirty != 0u) { fill(&state, sizeof state, dirt); }
    MODEL(init)(&state);
}

static uint8_t follow_result(uint8_t label)
{
    (void)MODEL(alarm_follow)(&THE_ALARM, label);
    return MODEL(alarm_state)(&state);
}
#else
static MODEL(alarm_t) own_alarm;
#define THE_ALARM own_alarm

static void restart_alarm(uint8_t dirt, unsigned is_dirty)
{
    if (is_dirty != 0u) { fill(&THE_ALARM, sizeof THE_ALARM, dirt); }
    MODEL(alarm_init)(&THE_ALARM);
}

static uint8_t follow_result(uint8_t label)
{
    MODEL(result_t) result;

    /* Only the label may count, so the rest changes from step to step. */
    result.FIRMFIT_MODEL_SCORE = (int32_t)((uint32_t)last_number * 2654435761u);
    result.label = label;
    result.flags = (uint8_t)(last_number % 8u);
    return MODEL(alarm_update)(&THE_ALARM, result);
}

/* What an application's call of alarm_update compiles to. */
typedef uint8_t (*follower)(MODEL(alarm_t) *, uint8_t);

/* Not inlined, so that the alarm and the empty function are called by the same instructions. */
CONSTANT(FUNCTION) uint32_t alarm_ticks(follower function, uint8_t label)
{
    follower volatile call = function;

    (void)firmfit_board_counter();
    (void)call(&THE_ALARM, label);
    return firmfit_board_counter();
}

static uint32_t alarm_stack(uint8_t label, unsigned depth)
{
    follower volatile call = MODEL(alarm_follow);
    struct paint paint;

    paint_stack(&paint, depth);
    (void)call(&THE_ALARM, label);
    return stack_used(&paint);
}
#endif

/* The last request. If its first number comes again, it is undone, since the repeat may have fewer steps. */
static struct {
    uint16_t first, last; /* its steps' numbers */
    MODEL(alarm_t) alarm; /* before them */
} undo;

/* Volatile, or the loop becomes a call to a C library that may not be linked. */
static void copy_alarm(MODEL(alarm_t) *to, const MODEL(alarm_t) *from)
{
    unsigned byte;

    for (byte = 0u; byte < sizeof *to; byte++) { ((volatile uint8_t *)to)[byte] = ((const uint8_t *)from)[byte]; }
}

/* The outcome says how many results left the first one's state, that state, and the first other one. */
static uint8_t *follow_results(uint8_t *out, uint8_t label, unsigned count)
{
    const uint8_t first = follow_result(label);
    uint8_t other = first;
    unsigned alike = 1u;

    while (--count != 0u) {
        const uint8_t next = follow_result(label);

        if (other == first) { other = next; }
        if (other == first) { alike++; }
    }
    return put(put(out, alike, 4u), first | (unsigned)other << 8, 2u);
}

/* Returns the end of its outcome, or 0 if there is no such step. */
static uint8_t *take_step(uint8_t *out, uint8_t action, uint8_t label, uint32_t count)
{
    uint32_t value = 0u;

    if (action == STEP_RESULTS && count != 0u && count <= MOST_RESULTS) {
        return follow_results(out, label, (unsigned)count);
    }
    if (action == STEP_RESTART) {
        restart_alarm(label, count != 0u);
        value = sizeof THE_ALARM;
#ifdef FIRMFIT_MODEL_ALARM_WAIT
    } else if (action == STEP_SKIP) {
        THE_ALARM.wait = (FIRMFIT_MODEL_ALARM_WAIT)(THE_ALARM.wait > count ? THE_ALARM.wait - count : 0u);
#endif
#ifdef FIRMFIT_MODEL_SAMPLE_BYTES
    } else if (action == STEP_TAKE) {
        value = MODEL(alarm_take)(&state);
#else
    } else if (action == STEP_COUNT) {
        value = alarm_ticks(MODEL(alarm_follow), label) - alarm_ticks((follower)nothing, label);
    } else if (action == STEP_STACK) {
        value = alarm_stack(label, (unsigned)count);
#endif
    } else {
        return 0;
    }
    return put(put(out, value, 4u), 0u, 2u);
}

/* `number` is the first step's, and each step takes one. */
static uint8_t *alarm_request(uint8_t *out, unsigned number, const uint8_t *in, unsigned count)
{
    if (count < STEP_BYTES) { return 0; }
    if (in[0] == STEP_RESTART || is_next(number)) {
        copy_alarm(&undo.alarm, &THE_ALARM);
    } else if (started != 0u && number == undo.first && last_number == undo.last) {
        copy_alarm(&THE_ALARM, &undo.alarm);
    } else {
        return 0;
    }
    started = 1u;
    undo.first = (uint16_t)number;
    for (; count >= STEP_BYTES && out != 0; count -= STEP_BYTES, in += STEP_BYTES) {
        undo.last = last_number = (uint16_t)number++;
        out = take_step(out, in[0], in[1], get32(in + 2));
    }
    return out;
}

#endif
