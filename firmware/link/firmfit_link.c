/* firmfit's serial link: COBS frames with a CRC-32 and a sequence number. See its docs/protocol.md. */
#include "firmfit_link.h"

#if defined(__AVR__)
#include <avr/io.h> /* for the stack pointer */
#endif

#include "firmfit_model.h"

/* The longest frame. Lower it if your receive buffer can overflow between two polls. */
#ifndef FIRMFIT_LINK_BUFFER
#define FIRMFIT_LINK_BUFFER 240
#endif
#if FIRMFIT_LINK_BUFFER < 40 || FIRMFIT_LINK_BUFFER > 254
#error "FIRMFIT_LINK_BUFFER must be 40 to 254: room for a hello, and one COBS block"
#endif
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Records arrive as the bytes of a little-endian struct"
#endif
/* Bytes for the samples of one call of push. Only a model that takes samples needs them. */
#ifndef FIRMFIT_LINK_FIFO
#if defined(__AVR__)
/* An Uno also has to hold two states, the link's and the self-test's. */
#define FIRMFIT_LINK_FIFO (sizeof state < 550u ? 1100u - 2u * sizeof state : 0u)
#else
#define FIRMFIT_LINK_FIFO 4096u
#endif
#endif
#ifndef FIRMFIT_BOARD
#define FIRMFIT_BOARD custom
#endif
#ifndef FIRMFIT_MODEL_THRESHOLD
#define FIRMFIT_MODEL_THRESHOLD 0
#endif
#ifdef FIRMFIT_MODEL_HAS_SCORES
#define LAST_OPERATION SCORES
#else
#define LAST_OPERATION STACK
#endif

#define QUOTED(word) #word
#define TEXT(macro) QUOTED(macro)
#define MODEL FIRMFIT_MODEL_NAME
#define CONSTANT FIRMFIT_MODEL_CONSTANT
#define TOP_BIT 0x8000u /* of an argument. In an input's index, it stands for the top bit of an unsigned. */

enum { PROTOCOL = 1, REQUEST_HEAD = 4, REPLY_HEAD = 2, CRC_BYTES = 4, ANSWER_BYTES = 6, NAME_BYTES = 16 };
enum { HELLO = 1, SELF_TEST, PROBABILITY, PREDICT, TERM, TERMS_SUM, COUNT, STACK, SCORES, INIT, LOAD, PUSH };
enum { CONTINUES = 0x40, REPLY = 0x80, NOT_GREETED = 0x3E, REFUSED = 0x3F };

static uint8_t buffer[FIRMFIT_LINK_BUFFER]; /* the first COBS code, then a frame */
static uint8_t received;                    /* bytes in the buffer; 255 once too many have come */
static uint8_t greeted;                     /* cleared by a reset, which is how the host learns of one */
static uint8_t next_sequence;
static unsigned held; /* bytes of `record` that have arrived */
/* Filling the bytes is filling the fields by name: firmfit_first_difference() checks each one's place and type. */
static union {
    MODEL(input_t) fields;
    uint8_t bytes[FIRMFIT_MODEL_RECORD_BYTES];
} record;

/* COUNT and STACK measure the function that an application calls. */
#ifdef FIRMFIT_MODEL_SAMPLE_BYTES
static MODEL(state_t) state;
static struct {
    const MODEL(sample_t) *samples;
    unsigned count;
    unsigned ended;
    MODEL(result_t) result;
} block; /* what one call of push takes and gives */

typedef unsigned (*measured)(MODEL(state_t) *, const MODEL(sample_t) *, unsigned, MODEL(result_t) *);
#define MEASURED MODEL(push)
#define CALL(function) (block.ended = (function)(&state, block.samples, block.count, &block.result))
#else
typedef MODEL(result_t) (*measured)(const MODEL(input_t) *);
#define MEASURED MODEL(predict)
#define CALL(function) (void)(function)(&record.fields)
#endif

static uint32_t crc32(const uint8_t *bytes, unsigned count)
{
    uint32_t crc = 0xFFFFFFFFu;

    while (count-- != 0u) {
        uint8_t bit;

        crc ^= *bytes++;
        for (bit = 0u; bit < 8u; bit++) {
            crc = (crc & 1u) != 0u ? (crc >> 1) ^ 0xEDB88320u : crc >> 1;
        }
    }
    return ~crc;
}

static uint8_t *put(uint8_t *out, uint32_t value, uint8_t bytes)
{
    while (bytes-- != 0u) {
        *out++ = (uint8_t)value;
        value >>= 8;
    }
    return out;
}

static uint32_t get32(const uint8_t *in)
{
    return in[0] | (uint32_t)in[1] << 8 | (uint32_t)in[2] << 16 | (uint32_t)in[3] << 24;
}

static void nothing(void) {}

/* Not inlined, so that the model and the empty function are called by the same instructions. */
CONSTANT(FUNCTION) uint32_t ticks(measured function)
{
    measured volatile call = function;

    (void)firmfit_board_counter();
    CALL(call);
    return firmfit_board_counter();
}

#ifdef FIRMFIT_PAINT_STACK /* only where no interrupt and no other task shares the stack */
extern uint8_t _end[];

static uint32_t stack_used(unsigned depth)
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
    {
        measured volatile call = MEASURED;

        CALL(call);
    }
    for (byte = bottom; byte < top && *byte == 0xA5u; byte++) {}
#ifdef __riscv
    byte -= (uintptr_t)byte % 16u; /* frames grow in steps of 16, written or not */
#endif
    return (uint32_t)(top - byte);
}
#else
#define stack_used(depth) 0xFFFFFFFFu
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
        value = ticks(MEASURED) - ticks((measured)nothing);
    } else if (operation == STACK) {
        value = stack_used(argument);
#endif
#ifdef FIRMFIT_MODEL_HAS_SCORES
    } else if (operation == SCORES) {
        value = firmfit_scores(&record.fields, argument, &extra);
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

#ifdef FIRMFIT_MODEL_SAMPLE_BYTES
/*
 * Samples reach push in two steps. LOAD copies them into a FIFO, which is harmless to repeat. PUSH feeds a part of
 * the FIFO, and has a number: the next number is carried out, and the last one is only answered again.
 */
#define FITTING_SAMPLES ((FIRMFIT_LINK_FIFO) / sizeof(MODEL(sample_t)))
#define FIFO_SAMPLES (FITTING_SAMPLES < 1u ? 1u : FITTING_SAMPLES > 0xFFFFu ? 0xFFFFu : FITTING_SAMPLES)

enum { LOAD_HEAD = 4, PUSH_REQUEST = 11, PUSH_REPLY = 14 };

static MODEL(sample_t) fifo[FIFO_SAMPLES];
static uint8_t started; /* whether init has run since the reset */
static struct {
    uint16_t number;
    uint32_t measure;
    uint32_t ended;
    MODEL(result_t) result;
} last; /* the last PUSH, and its answer */

static unsigned get16(const uint8_t *in) { return in[0] | (unsigned)in[1] << 8; }

static uint8_t is_next(unsigned number) { return started != 0u && number == (uint16_t)(last.number + 1u); }

/* Volatile, or the loop becomes a call to a C library that may not be linked. */
static void fill(volatile void *object, unsigned size, uint8_t byte)
{
    volatile uint8_t *at = (volatile uint8_t *)object;

    while (size-- != 0u) { *at++ = byte; }
}

static uint8_t *init_request(uint8_t *out, unsigned number, const uint8_t *in, unsigned count)
{
    if (count != 0u) { fill(&state, sizeof state, in[0]); }
    MODEL(init)(&state);
    started = 1u;
    last.number = (uint16_t)number;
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
        last.measure -= ticks((measured)nothing);
        last.measure += ticks(MEASURED);
#ifdef FIRMFIT_PAINT_STACK
    } else if (operation == STACK) {
        last.measure = stack_used(depth);
#endif
    } else {
        (void)depth;
        CALL(MEASURED);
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
        last.number = (uint16_t)number;
        last.measure = operation == STACK ? 0xFFFFFFFFu : 0u;
        last.ended = 0u;
        block.samples = &fifo[first];
        do { /* once even for no samples, which push must take too */
            block.count = left < step ? left : step;
            push_block(operation, get16(in + 6));
            block.samples += block.count;
            left -= block.count;
        } while (left != 0u);
    } else if (started == 0u || number != last.number) {
        return 0;
    }
    out = put(put(out, last.measure, 4u), last.ended, 4u);
    out = put(out, (uint32_t)last.result.FIRMFIT_MODEL_SCORE, 4u);
    out = put(out, last.result.label | (unsigned)last.result.flags << 8, 2u);
    while (wanted-- != 0u) { *out++ = ((const uint8_t *)MODEL(features)(&state))[from++]; }
    return out;
}
#endif

/* Turn the request of `size` bytes at `frame` into its reply, and return the reply's end. */
static uint8_t *serve(uint8_t *frame, unsigned size)
{
    const uint8_t operation = frame[0] & (uint8_t)~CONTINUES;
    const uint8_t continues = frame[0] & CONTINUES;
    const unsigned argument = frame[2] | (unsigned)frame[3] << 8;
    const uint8_t *in = frame + REQUEST_HEAD;
    uint8_t *out = frame + REPLY_HEAD;
    unsigned count = size - REQUEST_HEAD;

    frame[0] = REPLY | operation;
    if (operation == HELLO) {
        const char *name = TEXT(FIRMFIT_BOARD);

        greeted = 1u;
        out = put(out, PROTOCOL | (unsigned)FIRMFIT_LINK_BUFFER << 8, 2u);
        out = put(out, CONSTANT(FINGERPRINT), 4u);
        out = put(out, (uint32_t)FIRMFIT_MODEL_THRESHOLD, 4u);
        for (count = 0u; count < NAME_BYTES; count++) { *out++ = *name != '\0' ? (uint8_t)*name++ : 0u; }
    } else if (greeted == 0u) {
        frame[0] = REPLY | NOT_GREETED;
    } else if (operation == SELF_TEST) {
        *out++ = (uint8_t)MODEL(self_test)();
        *out++ = firmfit_first_difference();
#ifdef FIRMFIT_MODEL_HAS_PROBABILITY
    } else if (operation == PROBABILITY) {
        for (; count >= 5u; count -= 5u, in += 5) {
            MODEL(result_t) result;

            result.score = (int32_t)get32(in);
            result.label = in[4];
            result.flags = (uint8_t)argument;
            out = put(out, (uint16_t)MODEL(probability)(result), 2u);
        }
#endif
#ifdef FIRMFIT_MODEL_SAMPLE_BYTES
    } else if (operation == INIT) {
        out = init_request(out, argument, in, count);
    } else if (operation == LOAD) {
        out = load_request(out, argument, in, count);
    } else if (operation == PUSH || operation == COUNT || operation == STACK) {
        out = push_request(out, operation, argument, in, count);
#endif
    } else if (operation < PREDICT || operation > LAST_OPERATION || (continues != 0u && frame[1] != next_sequence)) {
        out = 0;
    } else {
        /* Half a record is kept for the very next frame only, so a repeated frame cannot add to it. */
        next_sequence = (uint8_t)(frame[1] + 1u);
        if (continues == 0u) { held = 0u; }
        out = answer_records(out, operation, argument, in, count);
    }
    if (out == 0) {
        frame[0] = REPLY | REFUSED;
        out = frame + REPLY_HEAD;
    }
    return out;
}

/* A frame is one COBS block at most, so both directions work in place. */
static void on_frame(unsigned size)
{
    uint8_t *const frame = buffer + 1;
    uint8_t *end;
    unsigned at = buffer[0], code = 0u;

    while (at < size) {
        const uint8_t run = buffer[at];

        buffer[at] = 0u;
        at += run;
    }
    if (at != size || size < 1u + REQUEST_HEAD + CRC_BYTES) { return; }
    size -= 1u + CRC_BYTES;
    if (get32(frame + size) != crc32(frame, size) || (frame[0] & REPLY) != 0u) { return; }

    end = serve(frame, size);
    size = (unsigned)(put(end, crc32(frame, (unsigned)(end - frame)), CRC_BYTES) - buffer);
    for (at = 1u; at <= size; at++) {
        if (at == size || buffer[at] == 0u) {
            buffer[code] = (uint8_t)(at - code);
            code = at;
        }
    }
    firmfit_board_write(0u); /* ends whatever else the firmware has printed */
    for (at = 0u; at < size; at++) { firmfit_board_write(buffer[at]); }
    firmfit_board_write(0u);
}

void firmfit_link_poll(void)
{
    int byte;

    while ((byte = firmfit_board_read()) > 0) {
        if (received < FIRMFIT_LINK_BUFFER) {
            buffer[received++] = (uint8_t)byte;
        } else {
            received = 255u;
        }
    }
    if (byte == 0) {
        if (received != 0u && received != 255u) { on_frame(received); }
        received = 0u;
    }
}
