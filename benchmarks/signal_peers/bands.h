/*
 * The mean, the extremes and the log energy in some bands of each channel, in float32, for a network.
 *
 * It needs CHANNELS, HOP, HOPS, BANDS, UNIT, LENGTH (of the FFT, which takes the newest samples of a window), and
 * the tables `sines`, `cosines` and `edges`, which are the first bin of each band and then the end of the last.
 */
#include <eml_fft.h>
#include <string.h>

typedef struct { int16_t samples[HOP][CHANNELS]; } record_t;

enum { MEAN, LEAST, MOST, FIRST_BAND, FEATURES = FIRST_BAND + BANDS };

static void summarise(const int16_t *sample, float *features)
{
    static float real[LENGTH], imaginary[LENGTH];
    const EmlFFT table = {LENGTH / 2, (float *)sines, (float *)cosines};
    int least = INT16_MAX, most = INT16_MIN;

    for (unsigned at = 0; at < LENGTH; at++) {
        const int value = sample[at * CHANNELS];

        if (value < least) { least = value; }
        if (value > most) { most = value; }
        real[at] = value;
        imaginary[at] = 0;
    }
    eml_fft_forward(table, real, imaginary, LENGTH);
    features[MEAN] = real[0] * (1.0f / LENGTH / UNIT);
    features[LEAST] = least * (1.0f / UNIT);
    features[MOST] = most * (1.0f / UNIT);
    for (unsigned band = 0; band < BANDS; band++) {
        float energy = LENGTH; /* a floor of one count squared */

        for (unsigned bin = edges[band]; bin < edges[band + 1]; bin++) {
            energy += real[bin] * real[bin] + imaginary[bin] * imaginary[bin];
        }
        features[FIRST_BAND + band] = logf(energy);
    }
}

__attribute__((noinline, noclone)) static int PREDICT(const record_t *hop)
{
    float features[CHANNELS * FEATURES];
#if HOPS > 1
    static int16_t window[HOPS * HOP][CHANNELS];
    static uint8_t seen;

    memmove(window, window[HOP], sizeof window - sizeof *hop);
    memcpy(window[(HOPS - 1) * HOP], hop, sizeof *hop);
    if (seen < HOPS - 1) {
        seen++;
        return NO_ANSWER;
    }
#else
    const int16_t (*const window)[CHANNELS] = hop->samples;
#endif
    for (unsigned channel = 0; channel < CHANNELS; channel++) {
        summarise(&window[HOPS * HOP - LENGTH][channel], &features[channel * FEATURES]);
    }
    return network_predict(features, CHANNELS * FEATURES);
}
