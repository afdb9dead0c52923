/* Every macro and function once, in the common subset of C and C++. */
#include <tickmark.h>

TMK_EVENT(zebra_plain, zebra_kind, "Zebra without fields")
TMK_EVENT(zebra_numbers, zebra_kind, "Zebra numbers", (u32, a), (u64, b), (i64, c), (f64, d),
          (bool, e), (bytes, f), (ptr, g), (addr, h), (enum(zebra_young, zebra_old), i))
TMK_EVENT(zebra_texts, zebra_kind, "Zebra texts", (str, a), (chars, b), (interned, c))
TMK_EVENT(zebra_unused, zebra_kind, "Zebra that is never emitted", (u32, a))
TMK_PHASE(zebra_pause, TMK_PAUSE, "Zebra pause")
TMK_PHASE(zebra_part, 0, "Zebra part")
TMK_PHASE(zebra_beside, TMK_CONCURRENT, "Zebra beside")
TMK_GAUGE(zebra_gauge, bytes, "Zebra gauge")
TMK_COUNTER(zebra_counter, "Zebra counter")

/* In C99 and later this may refer to nothing that is static. */
inline void allocate(size_t size) {
    TMK_EMIT(zebra_plain);
    TMK_TICK(zebra_counter);
    TMK_ALLOCATION(size);
}

extern void allocate(size_t size);

int main(void) {
    const int only_for_the_trace = 1;
    struct tmk_collection collection = TMK_COLLECTION_INIT;
    if (tmk_start(NULL) != 0) {
        return 1;
    }
    tmk_pause();
    tmk_resume();
    tmk_kind_clear("zebra_kind");
    tmk_kind_set("zebra_kind");
    tmk_thread_name("zebra thread");
    tmk_label(&collection, "zebra label");
    tmk_mark("zebra mark");
    tmk_warning("A caveat.");
    allocate(16);
    if (TMK_ENABLED(zebra_numbers) && tmk_kind_is_set("zebra_kind"))
        TMK_EMIT(zebra_numbers, 1, 2, -3, 0.5, true, 6, &only_for_the_trace, 8, 1);
    else
        TMK_EMIT_CRITICAL(zebra_plain);
    TMK_EMIT_UNTIMED(zebra_texts, "zebra", tmk_chars("zebra", 2), tmk_intern("zebra"));
    TMK_BEGIN(zebra_beside);
    TMK_BEGIN(zebra_pause);
    TMK_BEGIN(tmk_stop_threads);
    TMK_END(tmk_stop_threads);
    TMK_NEXT(zebra_part);
    TMK_SET(zebra_gauge, 1);
    TMK_ADD(zebra_counter, 2);
    tmk_collection_record(&collection);
    TMK_END(zebra_pause);
    TMK_END(zebra_beside);
    tmk_flight_print(1, 0);
    const int error = tmk_flush();
    tmk_stop();
    return error;
}
