/*
 * Integer statistics of each channel, for a forest. A sample is read at most once, into the running sums of its hop.
 * A tree only compares, so there is no division and no root: a sum stands for the mean, the variance for the
 * deviation, and the mean square for the RMS.
 *
 * It needs CHANNELS, HOP, HOPS, STRIDE, FIRST_READ and READ (the samples of a hop that it reads), WINDOW_BITS
 * (2^WINDOW_BITS hold those of a window), and two masks with a bit for each channel: USED_CHANNELS, which the forest
 * looks at, and WIDE_CHANNELS, whose squares over a hop may exceed 32 bits. A forest that takes a FEATURE type of
 * 16 bits needs SUM_DROP and SQUARE_DROP, the low bits that those statistics lose.
 */
typedef struct { int16_t samples[HOP][CHANNELS]; } record_t;

typedef struct {
    uint64_t squares;
    int32_t sum;
    int16_t least, most;
} tally_t;

enum { SUM, VARIANCE, LEAST, MOST, MEAN_SQUARE, STATISTICS };

static inline __attribute__((always_inline)) void tally_hop(tally_t *tally, const int16_t *sample, int is_wide)
{
    const int16_t *const end = sample + READ * STRIDE * CHANNELS;
    int least = INT16_MAX, most = INT16_MIN;
    int32_t sum = 0;
    uint32_t squares = 0;
#ifdef __AVR__
    uint16_t carries = 0; /* adding 64 bits would be a call */
#else
    int64_t wide_squares = 0;
#endif

    do {
        const int value = *sample;
        const uint32_t square = (int32_t)value * value;

        sum += value;
#ifdef __AVR__
        squares += square;
        if (is_wide && squares < square) { carries++; }
#else
        if (!is_wide) {
            squares += square;
        } else {
#ifdef __ARM_FEATURE_DSP
            wide_squares += (int64_t)value * value; /* one instruction */
#else
            wide_squares += square;
#endif
        }
#endif
        if (value < least) { least = value; }
        if (value > most) { most = value; }
        sample += STRIDE * CHANNELS;
    } while (sample != end);
#ifdef __AVR__
    tally->squares = (uint64_t)carries << 32 | squares;
#else
    tally->squares = is_wide ? wide_squares : squares;
#endif
    tally->sum = sum;
    tally->least = least;
    tally->most = most;
}

/* Apart from the forest, so that the loops have the registers to themselves. */
__attribute__((noinline)) static void tally_narrow(tally_t *tally, const int16_t *sample) { tally_hop(tally, sample, 0); }
__attribute__((noinline)) static void tally_wide(tally_t *tally, const int16_t *sample) { tally_hop(tally, sample, 1); }

static inline void summarise(const tally_t *hops, FEATURE *features)
{
    tally_t whole = hops[0];

    for (unsigned hop = 1; hop < HOPS; hop++) {
        whole.squares += hops[hop].squares;
        whole.sum += hops[hop].sum;
        if (hops[hop].least < whole.least) { whole.least = hops[hop].least; }
        if (hops[hop].most > whole.most) { whole.most = hops[hop].most; }
    }
    features[SUM] = whole.sum >> SUM_DROP;
    features[VARIANCE] = (whole.squares * (READ * HOPS) - (int64_t)whole.sum * whole.sum) >> (2 * WINDOW_BITS + SQUARE_DROP);
    features[LEAST] = whole.least;
    features[MOST] = whole.most;
    features[MEAN_SQUARE] = whole.squares >> (WINDOW_BITS + SQUARE_DROP);
}

__attribute__((noinline, noclone)) static int PREDICT(const record_t *hop)
{
    static tally_t tallies[CHANNELS][HOPS];
    static uint8_t oldest, seen;
    FEATURE features[CHANNELS * STATISTICS];

    for (unsigned channel = 0; channel < CHANNELS; channel++) {
        tally_t *const tally = &tallies[channel][HOPS > 1 ? oldest : 0];

        if (!(USED_CHANNELS >> channel & 1)) { continue; }
        if (WIDE_CHANNELS >> channel & 1) {
            tally_wide(tally, &hop->samples[FIRST_READ][channel]);
        } else {
            tally_narrow(tally, &hop->samples[FIRST_READ][channel]);
        }
        summarise(tallies[channel], &features[channel * STATISTICS]);
    }
    if (HOPS > 1) {
        oldest = oldest == HOPS - 1 ? 0 : oldest + 1;
        if (seen < HOPS - 1) {
            seen++;
            return NO_ANSWER;
        }
    }
    return forest_predict(features, CHANNELS * STATISTICS);
}
