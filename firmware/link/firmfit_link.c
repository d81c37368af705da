/* firmfit's serial link: COBS frames with a CRC-32 and a sequence number. See its docs/protocol.md. */
#include "firmfit_link.h"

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

enum { PROTOCOL = 1, REQUEST_HEAD = 4, REPLY_HEAD = 2, CRC_BYTES = 4, NAME_BYTES = 16 };
enum { HELLO = 1, SELF_TEST, PROBABILITY, PREDICT, TERM, TERMS_SUM, COUNT, STACK, SCORES, INIT, LOAD, PUSH, ALARM_STEPS };
enum { CONTINUES = 0x40, REPLY = 0x80, NOT_GREETED = 0x3E, REFUSED = 0x3F };

static uint8_t buffer[FIRMFIT_LINK_BUFFER]; /* the first COBS code, then a frame */
static uint8_t received;                    /* bytes in the buffer; 255 once too many have come */
static uint8_t greeted;                     /* cleared by a reset, which is how the host learns of one */
static uint8_t next_sequence;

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

/* Each kind of request has a file. They are included, so that there is one file to compile. */
#include "firmfit_link_records.h"
#ifdef FIRMFIT_MODEL_SAMPLE_BYTES
#include "firmfit_link_samples.h"
#endif
#ifdef FIRMFIT_MODEL_HAS_ALARM
#include "firmfit_link_alarm.h"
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
#ifdef FIRMFIT_MODEL_HAS_ALARM
    } else if (operation == ALARM_STEPS) {
        out = alarm_request(out, argument, in, count);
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
