/* These names are promised to users, and docs/sql.md explains them. None is a keyword of SQL. */
#include "present/tables/fixed.h"

#define KEY(name)                                                                                  \
    { #name, COLUMN_KEY }
#define INTEGER(name)                                                                              \
    { #name, COLUMN_INTEGER }
#define ADDRESS(name)                                                                              \
    { #name, COLUMN_ADDRESS }
#define REAL(name)                                                                                 \
    { #name, COLUMN_REAL }
#define NUMBER(name)                                                                               \
    { #name, COLUMN_NUMBER }
#define TEXT(name)                                                                                 \
    { #name, COLUMN_TEXT }
#define TABLE(table, purpose, ...)                                                                 \
    {                                                                                              \
        .name = #table, .description = (purpose), .columns = (const struct column[]){__VA_ARGS__}, \
        .column_count = sizeof((struct column[]){__VA_ARGS__}) / sizeof(struct column)             \
    }

const struct relation fixed_tables[FIXED_TABLE_COUNT] = {
    [TABLE_TRACE] =
        TABLE(trace, "One row: what was recorded, and its totals", TEXT(format), TEXT(program),
              INTEGER(pid), INTEGER(duration_ns), INTEGER(complete), INTEGER(lost_events),
              INTEGER(estimated), REAL(collector_share), INTEGER(allocations),
              INTEGER(allocated_bytes), INTEGER(peak_bytes), INTEGER(max_live_bytes)),
    [TABLE_WARNINGS] = TABLE(warnings, "Why figures may be wrong or partial, and notes on them",
                             TEXT(level), TEXT(text)),
    [TABLE_THREADS] = TABLE(threads, "Each thread, with its last name", INTEGER(id), TEXT(name)),
    [TABLE_PHASES] = TABLE(phases, "Each phase that both began and ended", KEY(id),
                           INTEGER(time_ns), INTEGER(thread), TEXT(name), INTEGER(duration_ns),
                           INTEGER(self_ns), INTEGER(parent), INTEGER(depth), INTEGER(concurrent)),
    [TABLE_PAUSES] = TABLE(pauses, "The outermost pause phases of each thread", KEY(id),
                           INTEGER(time_ns), INTEGER(thread), TEXT(name), INTEGER(duration_ns)),
    [TABLE_COLLECTIONS] =
        TABLE(collections, "Each finished collection", KEY(id), INTEGER(time_ns), INTEGER(thread),
              TEXT(reason), INTEGER(generation), INTEGER(heap_bytes), INTEGER(live_bytes),
              INTEGER(allocated_bytes), INTEGER(copied_bytes), INTEGER(promoted_bytes)),
    [TABLE_MARKS] = TABLE(marks, "Moments that the program named", INTEGER(time_ns),
                          INTEGER(thread), TEXT(text)),
    [TABLE_LABELS] = TABLE(labels, "Each change of an address's label", INTEGER(time_ns),
                           ADDRESS(address), TEXT(label)),
    [TABLE_GAPS] =
        TABLE(gaps, "Where records of a thread are missing", INTEGER(time_ns), INTEGER(thread)),
    [TABLE_GAUGES] = TABLE(gauges, "Each sample of a gauge", INTEGER(time_ns), INTEGER(thread),
                           TEXT(name), NUMBER(value)),
    [TABLE_COUNTERS] = TABLE(counters, "The totals of counters and gauges", TEXT(name),
                             TEXT(group_name), NUMBER(sum), INTEGER(count), NUMBER(min),
                             NUMBER(max), NUMBER(last), TEXT(description)),
    [TABLE_COUNTER_SAMPLES] = TABLE(counter_samples, "Counters' totals so far, where they changed",
                                    INTEGER(time_ns), TEXT(name), INTEGER(sum)),
    [TABLE_HISTOGRAMS] = TABLE(histograms, "The bins of histograms and allocation classes",
                               TEXT(name), INTEGER(smallest), INTEGER(largest), INTEGER(count)),
    [TABLE_CLASSES] =
        TABLE(classes, "Objects and words by allocation class", TEXT(name), INTEGER(count),
              INTEGER(admin_words), INTEGER(goods_words), INTEGER(slop_words)),
    [TABLE_ALLOC_BUCKETS] = TABLE(alloc_buckets, "Allocations by size", TEXT(name), TEXT(unit),
                                  INTEGER(smallest), INTEGER(largest), INTEGER(count)),
    [TABLE_CODE_OBJECTS] = TABLE(code_objects, "Code that counts for itself", TEXT(function),
                                 TEXT(location), INTEGER(entries), INTEGER(allocated_bytes)),
    [TABLE_SITES] = TABLE(sites, "Each allocation point, for each path of calls and type", KEY(id),
                          TEXT(location), TEXT(function), TEXT(file), TEXT(type), INTEGER(stack),
                          INTEGER(allocations), INTEGER(allocated_bytes),
                          INTEGER(short_lived_blocks), INTEGER(survived_bytes), INTEGER(peak_bytes),
                          INTEGER(peak_blocks), INTEGER(end_bytes), INTEGER(end_blocks)),
    [TABLE_STACKS] = TABLE(stacks, "The tree of frames that lead to sites and calls", KEY(id),
                           INTEGER(parent), INTEGER(depth), TEXT(location), TEXT(function)),
    [TABLE_CALLS] = TABLE(calls, "Calls of each function, for each path", TEXT(function),
                          INTEGER(stack), INTEGER(calls)),
    [TABLE_SNAPSHOTS] =
        TABLE(snapshots, "Each snapshot of the live heap", KEY(id), INTEGER(time_ns), TEXT(label),
              INTEGER(live_bytes), INTEGER(live_blocks)),
    [TABLE_SNAPSHOT_ROWS] =
        TABLE(snapshot_rows, "What was live in each snapshot, by site", INTEGER(snapshot),
              INTEGER(site), INTEGER(live_bytes), INTEGER(live_blocks)),
    [TABLE_SURVIVORS] =
        TABLE(survivors, "What survived each collection, by site", INTEGER(time_ns),
              INTEGER(thread), INTEGER(site), INTEGER(survived_bytes), INTEGER(promoted_bytes)),
    [TABLE_EVENT_TYPES] =
        TABLE(event_types, "Each type of event, and the table that holds it", TEXT(name),
              TEXT(table_name), TEXT(kind), INTEGER(count), TEXT(description)),
};
