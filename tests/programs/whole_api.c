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
TMK_COUNTER_IN(zebra_member, zebra_group, "Zebra member")
TMK_TOTAL(zebra_total, zebra_group, "Zebra total")
TMK_HISTOGRAM(zebra_linear, zebra_group, "Zebra linear", 8, 4)
TMK_LOG_HISTOGRAM(zebra_logarithmic, zebra_group, "Zebra logarithmic")
TMK_ALLOCATION_CLASS(zebra_class, "Zebra class")

#ifdef __cplusplus
static const tmk_place early_place = tmk_place_in_source("zebra early", NULL, 0);
static const struct tmk_code early_code = tmk_code_register(early_place);
#endif

/* In C99 and later this may refer to nothing that is static. */
inline void allocate(size_t size) {
    TMK_EMIT(zebra_plain);
    TMK_TICK(zebra_counter);
    TMK_ALLOCATION(size);
}

extern void allocate(size_t size);

static bool is_live(void *context, const void *address) { return context == address; }

static void count(void) {
    const struct tmk_code code = tmk_code_register(tmk_place_in_code((uintptr_t)&count));
#ifdef __cplusplus
    TMK_CODE_ENTER(early_code);
#endif
    TMK_TICK(zebra_member);
    TMK_OBSERVE(zebra_total, 1);
    TMK_OBSERVE(zebra_linear, 2);
    TMK_OBSERVE(zebra_logarithmic, 3);
    TMK_CLASS_ALLOCATE(zebra_class, 1, 2, 0);
    TMK_CODE_ENTER(code);
    TMK_CODE_ALLOCATE(code, 24);
}

static void profile(void) {
    char blocks[2] = {0};
    const tmk_place place = tmk_place_in_source("zebra", "zebra.c", 1);
    struct tmk_coroutine *coroutine = tmk_coroutine_new();
    tmk_coroutine_switch(coroutine);
    const tmk_depth depth = tmk_call_depth();
    TMK_CALL(place, place);
    TMK_TAIL_CALL(place, place);
    const tmk_site site = TMK_SITE_ALLOCATE(place, tmk_object_type_named("zebra"), 1);
    TMK_RETURN();
    tmk_call_unwind(depth);
    tmk_coroutine_free(coroutine);
    tmk_snapshot_request();
    if (tmk_snapshot_is_due()) {
        tmk_snapshot_begin("zebra");
        TMK_SNAPSHOT_ADD(site, 1);
        TMK_SNAPSHOT_ADD_MANY(site, 0, 0);
        tmk_snapshot_end();
    }
    TMK_SURVIVED(site, 1, true);
    tmk_block_allocated(blocks, TMK_SITE_REPEAT(site, 1), 1);
    tmk_block_moved(blocks, blocks + 1);
    tmk_blocks_sweep(is_live, blocks + 1);
    tmk_blocks_snapshot(NULL);
    tmk_block_prefetch(blocks + 1);
    tmk_block_freed(blocks + 1);
    tmk_blocks_inherit(blocks, 0, 0);
    if (tmk_blocks_overhead() == 1) { /* never, or the trace would be an estimate */
        TMK_BLOCK_SAMPLED(blocks, 0, 1, 2);
    }
    tmk_survivors_flush();
}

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
    count();
    profile();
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
    tmk_overhead_begin();
    tmk_flight_print(1, 0);
    tmk_overhead_end();
    const int error = tmk_flush();
    tmk_stop();
    return error;
}
