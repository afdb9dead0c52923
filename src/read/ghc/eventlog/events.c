#include "read/ghc/eventlog/events.h"

// clang-format off
#define U8(name) {#name, FIELD_UNSIGNED, 1, NULL}
#define U16(name) {#name, FIELD_UNSIGNED, 2, NULL}
#define U32(name) {#name, FIELD_UNSIGNED, 4, NULL}
#define U64(name) {#name, FIELD_UNSIGNED, 8, NULL}
#define BYTES(name) {#name, FIELD_BYTES, 8, NULL}
#define ADDRESS(name) {#name, FIELD_ADDRESS, 8, NULL}
#define TIME(name) {#name, FIELD_NANOSECONDS, 8, NULL}
#define CHOICE(name, width, choices) {#name, FIELD_CHOICE, width, choices}
#define STRING(name) {#name, FIELD_TEXT, ENCODED_STRING, NULL}
#define TEXT(name) {#name, FIELD_TEXT, ENCODED_TEXT, NULL}
#define STRINGS(name) {#name, FIELD_TEXT, ENCODED_STRINGS, NULL}
#define STACK {"stack", FIELD_TEXT, ENCODED_STACK, NULL}
#define THREAD U32(thread)
#define CAP U16(cap)
#define CAPSET U32(capset)
#define SEGMENTS U32(active_segments), U32(filled_segments), U32(live_blocks)
#define EVENT(id, name, kind, ...) [id] = {#name, #kind, {__VA_ARGS__}}
#define BARE(id, name, kind) [id] = {#name, #kind, {{0}}}
// clang-format on

static const char stop_statuses[] =
    "0,heap_overflow,stack_overflow,yield,blocked,finished,foreign_call,mvar,black_hole,read,write,"
    "delay,stm,do_proc,14,15,16,17,throw_to,19,mvar_read";
static const char breakdowns[] =
    "0,cost_centre,module,description,type,retainer,biography,closure_type,info_table,era";
static const char capset_types[] = "0,custom,process,clock_domain";

static const struct event_layout layouts[] = {
    EVENT(0, CREATE_THREAD, scheduler, THREAD),
    EVENT(1, RUN_THREAD, scheduler, THREAD),
    EVENT(2, STOP_THREAD, scheduler, THREAD, CHOICE(status, 2, stop_statuses), U32(detail)),
    EVENT(3, THREAD_RUNNABLE, scheduler, THREAD),
    EVENT(4, MIGRATE_THREAD, scheduler, THREAD, U16(new_cap)),
    BARE(7, SHUTDOWN, scheduler),
    EVENT(8, THREAD_WAKEUP, scheduler, THREAD, CAP),
    EVENT(17, STARTUP, scheduler, U16(caps)),
    EVENT(45, CAP_CREATE, scheduler, CAP),
    EVENT(46, CAP_DELETE, scheduler, CAP),
    EVENT(47, CAP_DISABLE, scheduler, CAP),
    EVENT(48, CAP_ENABLE, scheduler, CAP),
    EVENT(55, TASK_CREATE, scheduler, ADDRESS(task), CAP, U64(kernel_thread)),
    EVENT(56, TASK_MIGRATE, scheduler, ADDRESS(task), CAP, U16(new_cap)),
    EVENT(57, TASK_DELETE, scheduler, ADDRESS(task)),

    BARE(9, GC_START, gc),
    BARE(10, GC_END, gc),
    BARE(11, REQUEST_SEQ_GC, gc),
    BARE(12, REQUEST_PAR_GC, gc),
    BARE(20, GC_IDLE, gc),
    BARE(21, GC_WORK, gc),
    BARE(22, GC_DONE, gc),
    EVENT(49, HEAP_ALLOCATED, gc, CAPSET, BYTES(bytes)),
    EVENT(50, HEAP_SIZE, gc, CAPSET, BYTES(bytes)),
    EVENT(51, HEAP_LIVE, gc, CAPSET, BYTES(bytes)),
    EVENT(52, HEAP_INFO_GHC, gc, CAPSET, U16(generations), BYTES(max_heap), BYTES(nursery_size),
          BYTES(megablock_size), BYTES(block_size)),
    EVENT(53, GC_STATS_GHC, gc, CAPSET, U16(generation), BYTES(copied), BYTES(slop),
          BYTES(fragmentation), U32(gc_threads), BYTES(par_max_copied), BYTES(par_total_copied),
          BYTES(par_balanced_copied)),
    BARE(54, GC_GLOBAL_SYNC, gc),
    EVENT(90, MEM_RETURN, gc, CAPSET, U32(current), U32(needed), U32(returned)),
    EVENT(91, BLOCKS_SIZE, gc, CAPSET, BYTES(bytes)),

    BARE(200, CONC_MARK_BEGIN, nonmoving),
    EVENT(201, CONC_MARK_END, nonmoving, U32(marked)),
    BARE(202, CONC_SYNC_BEGIN, nonmoving),
    BARE(203, CONC_SYNC_END, nonmoving),
    BARE(204, CONC_SWEEP_BEGIN, nonmoving),
    BARE(205, CONC_SWEEP_END, nonmoving),
    EVENT(206, CONC_UPD_REM_SET_FLUSH, nonmoving, CAP),
    EVENT(207, NONMOVING_HEAP_CENSUS, nonmoving, U16(block_size), SEGMENTS),
    EVENT(208, NONMOVING_PRUNED_SEGMENTS, nonmoving, U32(pruned), U32(free)),

    EVENT(160, HEAP_PROF_BEGIN, profile, U8(profile), TIME(period_ns),
          CHOICE(breakdown, 4, breakdowns), STRING(module), STRING(description), STRING(type),
          STRING(cost_centre), STRING(stack), STRING(retainer), STRING(biography)),
    EVENT(161, HEAP_PROF_COST_CENTRE, profile, U32(id), STRING(label), STRING(module),
          STRING(location), U8(flags)),
    EVENT(162, HEAP_PROF_SAMPLE_BEGIN, profile, U64(era)),
    EVENT(163, HEAP_PROF_SAMPLE_COST_CENTRE, profile, U8(profile), BYTES(bytes), STACK),
    EVENT(164, HEAP_PROF_SAMPLE_STRING, profile, U8(profile), BYTES(bytes), STRING(band)),
    EVENT(165, HEAP_PROF_SAMPLE_END, profile, U64(era)),
    EVENT(166, HEAP_BIO_PROF_SAMPLE_BEGIN, profile, U64(era), TIME(time_ns)),
    EVENT(167, PROF_SAMPLE_COST_CENTRE, profile, U32(cap), U64(tick), STACK),
    EVENT(168, PROF_BEGIN, profile, TIME(tick_ns)),
    EVENT(169, IPE, profile, ADDRESS(info_table), STRING(table_name), STRING(closure_type),
          STRING(type), STRING(label), STRING(module), STRING(location)),

    EVENT(210, TICKY_COUNTER_DEF, ticky, ADDRESS(id), U16(arity), STRING(kinds), STRING(name),
          ADDRESS(info_table), STRING(description)),
    EVENT(211, TICKY_COUNTER_SAMPLE, ticky, ADDRESS(id), U64(entries), BYTES(alloc), BYTES(allocd)),
    BARE(212, TICKY_BEGIN_SAMPLE, ticky),

    EVENT(19, USER_MSG, user, TEXT(text)),
    EVENT(44, THREAD_LABEL, user, THREAD, TEXT(text)),
    EVENT(58, USER_MARKER, user, TEXT(text)),
    EVENT(181, USER_BINARY_MSG, user, TEXT(bytes)),

    BARE(5, RUN_SPARK, spark),
    BARE(6, STEAL_SPARK, spark),
    BARE(13, CREATE_SPARK, spark),
    BARE(14, SPARK_TO_THREAD, spark),
    EVENT(15, CREATE_SPARK_THREAD, spark, THREAD),
    EVENT(34, SPARK_COUNTERS, spark, U64(created), U64(dud), U64(overflowed), U64(converted),
          U64(collected), U64(fizzled), U64(remaining)),
    BARE(35, SPARK_CREATE, spark),
    BARE(36, SPARK_DUD, spark),
    BARE(37, SPARK_OVERFLOW, spark),
    BARE(38, SPARK_RUN, spark),
    EVENT(39, SPARK_STEAL, spark, U16(victim_cap)),
    BARE(40, SPARK_FIZZLE, spark),
    BARE(41, SPARK_GC, spark),

    EVENT(16, LOG_MSG, process, TEXT(text)),
    BARE(18, BLOCK_MARKER, process),
    EVENT(25, CAPSET_CREATE, process, CAPSET, CHOICE(type, 2, capset_types)),
    EVENT(26, CAPSET_DELETE, process, CAPSET),
    EVENT(27, CAPSET_ASSIGN_CAP, process, CAPSET, CAP),
    EVENT(28, CAPSET_REMOVE_CAP, process, CAPSET, CAP),
    EVENT(29, RTS_IDENTIFIER, process, CAPSET, TEXT(text)),
    EVENT(30, PROGRAM_ARGS, process, CAPSET, STRINGS(arguments)),
    EVENT(31, PROGRAM_ENV, process, CAPSET, STRINGS(environment)),
    EVENT(32, OSPROCESS_PID, process, CAPSET, U32(pid)),
    EVENT(33, OSPROCESS_PPID, process, CAPSET, U32(parent_pid)),
    BARE(42, INTERN_STRING, process),
    EVENT(43, WALL_CLOCK_TIME, process, CAPSET, U64(seconds), U32(nanoseconds)),
    BARE(59, HACK_BUG_T9003, process),

    BARE(23, VERSION, eden),
    BARE(24, PROGRAM_INVOCATION, eden),
    BARE(60, EDEN_START_RECEIVE, eden),
    BARE(61, EDEN_END_RECEIVE, eden),
    BARE(62, CREATE_PROCESS, eden),
    BARE(63, KILL_PROCESS, eden),
    BARE(64, ASSIGN_THREAD_TO_PROCESS, eden),
    BARE(65, CREATE_MACHINE, eden),
    BARE(66, KILL_MACHINE, eden),
    BARE(67, SEND_MESSAGE, eden),
    BARE(68, RECEIVE_MESSAGE, eden),
    BARE(69, SEND_RECEIVE_LOCAL_MESSAGE, eden),

    BARE(100, MER_START_PAR_CONJUNCTION, mercury),
    BARE(101, MER_STOP_PAR_CONJUNCTION, mercury),
    BARE(102, MER_STOP_PAR_CONJUNCT, mercury),
    BARE(103, MER_CREATE_SPARK, mercury),
    BARE(104, MER_FUT_CREATE, mercury),
    BARE(105, MER_FUT_WAIT_NOSUSPEND, mercury),
    BARE(106, MER_FUT_WAIT_SUSPENDED, mercury),
    BARE(107, MER_FUT_SIGNAL, mercury),
    BARE(108, MER_LOOKING_FOR_GLOBAL_CONTEXT, mercury),
    BARE(109, MER_WORK_STEALING, mercury),
    BARE(110, MER_RELEASE_CONTEXT, mercury),
    BARE(111, MER_ENGINE_SLEEPING, mercury),
    BARE(112, MER_LOOKING_FOR_LOCAL_SPARK, mercury),
    BARE(113, MER_CALLING_MAIN, mercury),

    BARE(140, PERF_NAME, perf),
    BARE(141, PERF_COUNTER, perf),
    BARE(142, PERF_TRACEPOINT, perf),
};

/* Before GHC 9.10. No other event has ever changed except at its end. */
enum { NARROW_CENSUS_SIZE = 13 };
static const struct event_layout narrow_census = {
    "NONMOVING_HEAP_CENSUS", "nonmoving", {U8(log2_block_size), SEGMENTS}};

const struct event_layout *event_layout_of(uint16_t id, size_t size) {
    if (id == NONMOVING_HEAP_CENSUS && size == NARROW_CENSUS_SIZE) {
        return &narrow_census;
    }
    return id < G_N_ELEMENTS(layouts) && layouts[id].name ? &layouts[id] : NULL;
}

enum topic event_topic(uint16_t id) {
    switch (id) {
    case GC_START:
    case GC_END:
    case REQUEST_SEQ_GC:
    case REQUEST_PAR_GC:
    case GC_STATS_GHC:
    case HEAP_ALLOCATED:
    case HEAP_SIZE:
    case HEAP_LIVE:
    case BLOCKS_SIZE:
        return TOPIC_COLLECTOR;
    case USER_MARKER:
    case CONC_MARK_BEGIN:
    case CONC_MARK_END:
    case CONC_SYNC_BEGIN:
    case CONC_SYNC_END:
    case CONC_SWEEP_BEGIN:
    case CONC_SWEEP_END:
        return TOPIC_STEP;
    case HEAP_PROF_SAMPLE_BEGIN:
    case HEAP_PROF_SAMPLE_COST_CENTRE:
    case HEAP_PROF_SAMPLE_STRING:
    case HEAP_PROF_SAMPLE_END:
    case HEAP_BIO_PROF_SAMPLE_BEGIN:
        return TOPIC_CENSUS;
    case HEAP_PROF_COST_CENTRE:
    case IPE:
        return TOPIC_DEFINITION;
    default:
        return TOPIC_OTHER;
    }
}
