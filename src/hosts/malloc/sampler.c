#include "sampler.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickmark.h>
#include <time.h>

/* It keeps the weight of the smallest block within what the side table takes. */
#define INTERVAL_LIMIT (32 << 20)

struct sampler sampler;
_Thread_local struct sampler_thread sampler_thread __attribute__((tls_model("initial-exec")));

static void start_afresh(void) { sampler_thread = (struct sampler_thread){0}; }

void sampler_prepare(void) {
    const char *setting = secure_getenv("TICKMARK_SAMPLE");
    if (!setting || !*setting)
        return;
    char *rest = NULL;
    const uint64_t interval = strtoull(setting, &rest, 10);
    if (*rest || interval == 0 || interval > INTERVAL_LIMIT) {
        tmk_warning_about_(TMK_ABOUT_NO_FIGURE_,
                           "TICKMARK_SAMPLE is not a number of bytes from 1 to 33554432, so every "
                           "allocation was recorded.");
        return;
    }
    char sentence[96];
    snprintf(sentence, sizeof sentence, "Samples are %" PRIu64 " bytes apart, on average.",
             interval);
    tmk_warning_about_(TMK_ABOUT_NO_FIGURE_, sentence);
    pthread_atfork(NULL, NULL, start_afresh);
    sampler.interval = interval;
}

/* Between 0 and 1, and never either. The generator is SplitMix64. */
static double uniform(void) {
    uint64_t bits = sampler_thread.random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return ((double)((bits ^ bits >> 31) >> 12) + 0.5) * 0x1p-52;
}

static void seed(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    sampler_thread.random = ((uintptr_t)&sampler_thread << 16 ^ (uint64_t)now.tv_nsec) | 1;
}

/* A thread's first block is always taken, and stands for itself. Any other weight is rounded up or
   down at random, so that its mean is exact. */
uint32_t sampler_weigh(size_t size) {
    if (sampler_skips(size))
        return 0;
    const int errno_before = errno;
    const double interval = (double)sampler.interval;
    uint32_t weight = 1;
    if (sampler_thread.random)
        weight = (uint32_t)(uniform() - 1 / expm1(-(double)sampler_width(size) / interval));
    else
        seed();
    sampler_thread.until_point = (uint64_t)(-log(uniform()) * interval);
    errno = errno_before;
    return weight;
}

void sampler_count(const void *block, int change) {
    _Atomic uint8_t *bucket = sampler_bucket(block);
    uint8_t count = *bucket;
    while (count != UINT8_MAX && !atomic_compare_exchange_weak(bucket, &count, count + change))
        continue;
}
