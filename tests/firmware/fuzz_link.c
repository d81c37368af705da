/* libFuzzer target: whatever the link is fed, it must answer the next good frames correctly. */
#include <assert.h>
#include <stddef.h>
#include <string.h>

#include "firmfit_link.c"
#include "expected.h"

static const uint8_t *input, *input_end;
static uint8_t output[1024];
static size_t written;

int firmfit_board_read(void) { return input < input_end ? *input++ : -1; }
void firmfit_board_write(uint8_t byte) { output[written++ % sizeof output] = byte; }
uint32_t firmfit_board_counter(void) { return 0u; }

static void feed(const uint8_t *bytes, size_t count)
{
    input = bytes;
    input_end = bytes + count;
    while (input < input_end) { firmfit_link_poll(); }
}

/* With a true CRC, so that the fuzzer gets past the frame check and into the requests. */
static void feed_as_frame(const uint8_t *body, size_t count)
{
    uint8_t frame[262] = {0};
    size_t at, code = 1;

    memcpy(frame + 2, body, count);
    put(frame + 2 + count, crc32(body, (unsigned)count), 4u);
    for (at = 2; at <= count + 6; at++) {
        if (frame[at] == 0u) {
            frame[code] = (uint8_t)(at - code);
            code = at;
        }
    }
    feed(frame, count + 7);
}

#ifdef FIRMFIT_MODEL_SAMPLE_BYTES
/* A LOAD or a PUSH with the number that is due and mostly small fields, which chance would seldom give. */
static void feed_as_next_request(const uint8_t *bytes, size_t count)
{
    uint8_t body[REQUEST_HEAD + 250] = {LOAD};
    size_t at;

    if (count < PUSH_REQUEST) { return; }
    memcpy(body + REQUEST_HEAD, bytes, count);
    put(body + 2, last_number + 1u, 2u);
    for (at = 0; at < PUSH_REQUEST; at++) {
        if (bytes[at] < 250u) { body[REQUEST_HEAD + at] = at % 2u == 0u ? bytes[at] % 20u : 0u; }
    }
    if (count % 2u == 0u) {
        body[0] = count % 4u == 0u ? PUSH : COUNT;
        count = PUSH_REQUEST;
    }
    feed_as_frame(body, REQUEST_HEAD + (count < 240u ? count : 240u));
}
#endif

#ifdef FIRMFIT_MODEL_HAS_ALARM
/* Steps with small fields, under the next number or that of the last request. */
static void feed_as_steps(const uint8_t *bytes, size_t count)
{
    uint8_t body[REQUEST_HEAD + 4 * STEP_BYTES] = {ALARM_STEPS};
    size_t step;

    if (count < 12u) { return; }
    put(body + 2, count % 3u == 0u ? undo.first : last_number + 1u, 2u);
    for (step = 0; step < 4u; step++) {
        uint8_t *const fields = body + REQUEST_HEAD + step * STEP_BYTES;

        fields[0] = bytes[3u * step] % 5u;
        fields[1] = bytes[3u * step + 1u] % 4u;
        fields[2] = bytes[3u * step + 2u] % 20u;
    }
    feed_as_frame(body, sizeof body);
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t at = 0;

    while (at < size) {
        const size_t wanted = data[at++] % 250u, count = wanted < size - at ? wanted : size - at;

        feed_as_frame(data + at, count);
#ifdef FIRMFIT_MODEL_SAMPLE_BYTES
        feed_as_next_request(data + at, count);
#endif
#ifdef FIRMFIT_MODEL_HAS_ALARM
        feed_as_steps(data + at, count);
#endif
        at += count;
    }
    feed(data, size);
    feed(greeting, sizeof greeting);
    written = 0;
    feed(question, sizeof question);
    assert(written == sizeof reply && memcmp(output, reply, written) == 0);
    return 0;
}
