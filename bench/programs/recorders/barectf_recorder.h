/* barectf, for one thread. Its generated source is included so that the compiler can inline it. */
#pragma once

#include "clock.h"

#include <barectf.c>
#include <err.h>
#include <stdio.h>
#include <string.h>

struct recorder {};

static struct barectf_heap_ctx context;
static _Alignas(4096) uint8_t packet[256 * 1024];
static FILE *stream;

static uint64_t platform_clock(void *unused) {
    (void)unused;
    return clock_cycles();
}

static int platform_is_full(void *unused) {
    (void)unused;
    return 0;
}

static void platform_open_packet(void *unused) {
    (void)unused;
    barectf_heap_open_packet(&context);
}

static void platform_close_packet(void *unused) {
    (void)unused;
    barectf_heap_close_packet(&context);
    if (fwrite(packet, sizeof packet, 1, stream) != 1) {
        err(1, "cannot write a packet");
    }
}

static inline void recorder_start(const char *path) {
    stream = fopen(path, "wb");
    if (!stream) {
        err(1, "%s", path);
    }
    setvbuf(stream, NULL, _IONBF, 0);
    const struct barectf_platform_callbacks platform = {
        .cycles_clock_get_value = platform_clock,
        .is_backend_full = platform_is_full,
        .open_packet = platform_open_packet,
        .close_packet = platform_close_packet,
    };
    barectf_init(&context, packet, sizeof packet, platform, NULL);
    platform_open_packet(NULL);
}

static inline struct recorder recorder_for_thread(void) { return (struct recorder){}; }

static inline void recorder_stop(void) {
    if (barectf_packet_is_open(&context) && !barectf_packet_is_empty(&context)) {
        platform_close_packet(NULL);
    }
    if (fclose(stream) != 0) {
        err(1, "cannot close the stream");
    }
}

/* barectf takes a double that is not naturally aligned as its bits. */
static inline uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#define barectf_heap_trace_occupancy(context, pool, share)                                         \
    barectf_heap_trace_occupancy(context, pool, bits_of(share))

#define RECORD(recorder, name, ...)                                                                \
    ((void)(recorder), barectf_heap_trace_##name(&context, ##__VA_ARGS__))
