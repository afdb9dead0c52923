/* The inline half of recording. A record is 64-bit words: a header, the time unless it is untimed,
   and one word a field. A zero word always follows the last record of a buffer, and a header is
   stored last, so a buffer is whole at every instruction. */
#ifndef TICKMARK_DETAIL_STREAM_H
#define TICKMARK_DETAIL_STREAM_H

#include <tickmark/detail/site.h>

TMK_BEGIN_C_

struct tmk_stream_ {
    uint64_t *cursor;
    uintptr_t limit; /* any record without strings fits below this; 0 forces the slow path */
    uint32_t busy;   /* a record is being written, so a signal handler must use another stream */
};

/* Room for one record, in a stream that is marked busy. */
struct tmk_room_ {
    struct tmk_stream_ *stream;
    uint64_t *words;
};

#if defined(__x86_64__)
#define TMK_HAS_CYCLE_COUNTER_ 1
TMK_INLINE_ uint64_t tmk_cycles_(void) { return __builtin_ia32_rdtsc(); }
#elif defined(__aarch64__)
#define TMK_HAS_CYCLE_COUNTER_ 1
TMK_INLINE_ uint64_t tmk_cycles_(void) {
    uint64_t cycles;
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
}
#else
/* The library keeps every limit at 0, and reads clock_gettime itself. */
#define TMK_HAS_CYCLE_COUNTER_ 0
TMK_INLINE_ uint64_t tmk_cycles_(void) { return 0; }
#endif

/* A handler that runs between the test and the store has left again before this goes on. */
TMK_INLINE_ bool tmk_stream_take_(struct tmk_stream_ *stream) {
    if (!TMK_LIKELY_(__atomic_load_n(&stream->busy, __ATOMIC_RELAXED) == 0)) {
        return false;
    }
    __atomic_store_n(&stream->busy, 1, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return true;
}

TMK_INLINE_ void tmk_stream_leave_(struct tmk_stream_ *stream) {
    __atomic_store_n(&stream->busy, 0, __ATOMIC_RELEASE);
}

/* Finds room for a record without strings, unless that needs the library. */
TMK_INLINE_ bool tmk_reserve_(struct tmk_room_ *room) {
    room->stream = tmk_thread_.stream;
    if (!tmk_stream_take_(room->stream)) {
        return false;
    }
    room->words = room->stream->cursor;
    const uintptr_t limit = __atomic_load_n(&room->stream->limit, __ATOMIC_RELAXED);
    if (!TMK_LIKELY_((uintptr_t)room->words < limit)) {
        tmk_stream_leave_(room->stream);
        return false;
    }
    return true;
}

TMK_INLINE_ void tmk_publish_(struct tmk_room_ room, uint64_t *end, uint64_t header) {
    __atomic_store_n(end, 0, __ATOMIC_RELAXED);
    __atomic_store_n(room.words, header, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    room.stream->cursor = end;
    tmk_stream_leave_(room.stream);
}

TMK_END_C_

#endif
