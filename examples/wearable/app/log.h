/*
 * What has happened, kept until the host collects it. A full log drops its oldest entry, and never silently.
 *
 * Entries are numbered from 0. The host sends the number of the first that it lacks, in decimal, and a newline.
 * The answer is lines of hexadecimal numbers, and then an empty line:
 *
 *     the time, the status, the falls ever logged, the number of the first entry below
 *     an entry's time, its event
 *     ...
 *
 * So the host can count the entries that it has missed, and the falls among them. Asking removes nothing:
 * an answer that is lost on the way can be asked for again.
 */
#ifndef LOG_H
#define LOG_H

/* Each but a fall is a status, which lasts until the next. A fall would be noticed only while it is LOG_WATCHING. */
typedef enum {
    LOG_STARTED = 0,
    LOG_WATCHING = 1,
    LOG_FALL = 2,
    LOG_OVERRUN = 3, /* the FIFO was not drained in time */
    LOG_NO_SAMPLES = 4, /* the sensor has stopped */
    LOG_NO_SIGNAL = 5 /* samples arrive, but the model can make nothing of them: an axis is stuck */
} log_event_t;

void log_fall(void);

/* It takes an entry only if it is a change. */
void log_status(log_event_t status);

/* Read what the host has sent, and answer if that completes a request. */
void log_serve_host(void);

#endif
