#include "log.h"

#include "platform.h"

#define LOG_ENTRIES 32u

typedef struct {
    uint32_t millis;
    log_event_t event;
} entry_t;

static entry_t ring[LOG_ENTRIES];
static uint32_t entries, falls; /* ever logged */
static log_event_t current_status;

static void append(log_event_t event)
{
    entry_t *entry = &ring[entries % LOG_ENTRIES];

    entry->millis = platform_millis();
    entry->event = event;
    entries++;
}

void log_fall(void)
{
    falls++;
    append(LOG_FALL);
}

void log_status(log_event_t status)
{
    if (entries == 0u || status != current_status) {
        current_status = status;
        append(status);
    }
}

static void send_hex(uint32_t value, char end)
{
    int shift;

    for (shift = 28; shift >= 0; shift -= 4) {
        platform_host_write((uint8_t)"0123456789abcdef"[(value >> shift) & 0xFu]);
    }
    platform_host_write((uint8_t)end);
}

/* At 115,200 baud a whole log takes 53 ms, for which the sensor's FIFO has room. */
static void answer(uint32_t wanted)
{
    const uint32_t oldest = entries > LOG_ENTRIES ? entries - LOG_ENTRIES : 0u;
    uint32_t number = wanted > oldest ? wanted : oldest;

    send_hex(platform_millis(), ' ');
    send_hex(current_status, ' ');
    send_hex(falls, ' ');
    send_hex(number, '\n');
    for (; number < entries; number++) {
        send_hex(ring[number % LOG_ENTRIES].millis, ' ');
        send_hex(ring[number % LOG_ENTRIES].event, '\n');
    }
    platform_host_write('\n');
}

void log_serve_host(void)
{
    static uint32_t wanted;
    int byte;

    while ((byte = platform_host_read()) >= 0) {
        if (byte >= '0' && byte <= '9') {
            wanted = wanted * 10u + (uint32_t)(byte - '0');
        } else if (byte == '\n') {
            answer(wanted);
            wanted = 0u;
            return; /* the sensor comes before another request */
        }
    }
}
