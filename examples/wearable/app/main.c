/* A fall detector. It sleeps until the sensor's FIFO has samples, pushes them into the model, and logs the alarms. */
#include "fall.h"
#include "log.h"
#include "platform.h"
#include "sensor.h"

#if FALL_RATE_MILLIHERTZ != SENSOR_RATE_MILLIHERTZ
#error "The model was trained at another rate than the sensor's."
#endif
#if FALL_HOP < SENSOR_MOST_SAMPLES
#error "Several windows could end in one batch. Push at most FALL_HOP samples at a time."
#endif

#define PATIENCE_MILLIS 1000u /* a working sensor reaches its watermark three times in this */

static fall_state_t model;

/* No window may span a gap. Until a whole new one has passed, a fall would be missed, and the log says so. */
static void start_again(log_event_t reason)
{
    fall_init(&model);
    log_status(reason);
}

static void watch(const sensor_batch_t *batch)
{
    fall_result_t result;

    if (batch->follows_gap) { start_again(LOG_OVERRUN); }
    if (fall_push(&model, batch->samples, batch->count, &result) == 0u) { return; }

    log_status(fall_alarm_state(&model) == FALL_ALARM_NO_SIGNAL ? LOG_NO_SIGNAL : LOG_WATCHING);
    if (fall_alarm_take(&model) != 0u) {
        log_fall(); /* and here a product would sound its buzzer, or wake its radio */
    }
}

int main(void)
{
    static sensor_batch_t batch;
    uint32_t last_heard;

    platform_init();
    while (!fall_self_test()) {} /* a damaged model must not report anything */
    start_again(LOG_STARTED);
    sensor_start();
    last_heard = platform_millis();

    for (;;) {
        platform_sleep(last_heard + PATIENCE_MILLIS);
        if (sensor_drain(&batch)) {
            watch(&batch);
            last_heard = platform_millis();
        } else if (platform_millis() - last_heard >= PATIENCE_MILLIS) {
            start_again(LOG_NO_SAMPLES);
            sensor_start(); /* one that has lost power comes back in standby */
            last_heard = platform_millis();
        }
        log_serve_host();
    }
}
