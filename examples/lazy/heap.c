#include "heap.h"

#include "census.h"
#include "fail.h"
#include "instruments.h"

#include <stdlib.h>

/* In words. The old generation may double, and grow by OLD_SLACK, between major collections. */
enum { NURSERY = 32 * 1024, OLD_SLACK = 4 * NURSERY };

/* So that old garbage goes at last, even in a program that promotes next to nothing. */
enum { ALLOCATION_PER_OLD_LIMIT = 16 };

struct space young;
static struct space old;
static value *nursery; /* the young objects below this have survived a collection */

/* What a collection is emptying. A minor one leaves `from_old` empty. */
static struct space from_young, from_old;
static bool is_major;

static struct object **remembered;
static size_t remembered_count, remembered_capacity;

static struct heap_statistics totals;
static size_t allocated_at_major;
static bool prints_census;

static size_t bytes_between(const value *start, const value *end) {
    return (size_t)(end - start) * sizeof(value);
}

static size_t used(const struct space *space) { return bytes_between(space->start, space->next); }
static size_t size(const struct space *space) { return bytes_between(space->start, space->limit); }

static struct space space_new(size_t bytes) {
    value *start = or_fail(malloc(bytes));
    return (struct space){start, start, start + bytes / sizeof(value)};
}

static void open_nursery(void) {
    nursery = young.next;
    young.limit = nursery + NURSERY;
}

void heap_start(bool census) {
    prints_census = census;
    young = space_new(2 * NURSERY * sizeof(value));
    from_young = space_new(2 * NURSERY * sizeof(value));
    old = space_new(OLD_SLACK * sizeof(value));
    open_nursery();
}

struct heap_statistics heap_statistics(void) {
    struct heap_statistics now = totals;
    now.allocated_bytes += bytes_between(nursery, young.next);
    return now;
}

void heap_remember(struct object *object) {
    if (remembered_count == remembered_capacity) {
        remembered_capacity = 2 * remembered_capacity + 64;
        remembered = or_fail(reallocarray(remembered, remembered_capacity, sizeof *remembered));
    }
    remembered[remembered_count++] = object;
}

/* Gives the value's new address, copying it unless that is done. Indirections vanish here. */
static value evacuate(value any) {
    const bool is_young = space_holds(&from_young, any);
    if (is_number(any) || !(is_young || space_holds(&from_old, any))) {
        return any;
    }
    struct object *object = as_object(any);
    if (object->kind == FORWARDED) {
        return object->fields[0];
    }
    if (object->kind == INDIRECTION) {
        return evacuate(object->fields[0]);
    }
    const bool promoted = is_young && any < (value)nursery;
    const size_t words = words_for(object->count);
    struct space *to = is_young && !promoted ? &young : &old;
    struct object *copy = (struct object *)to->next;
    to->next += words;
    *copy = *object;
    for (size_t index = 0; index < words - 1; index++) {
        copy->fields[index] = object->fields[index];
    }
    totals.promoted_bytes += promoted ? words * sizeof(value) : 0;
    TMK_SURVIVED(copy->site, words * sizeof(value), promoted);
    object->kind = FORWARDED;
    return object->fields[0] = (value)copy;
}

/* Evacuates an object's fields, and gives what follows the object. */
static value *scavenge(struct object *object, bool is_old) {
    bool points_to_young = false;
    for (size_t index = 0, count = live_fields(object); index < count; index++) {
        const value field = object->fields[index] = evacuate(object->fields[index]);
        points_to_young |= !is_number(field) && space_holds(&young, field);
    }
    if (is_old && points_to_young) {
        TMK_TICK(machine_promotion_failed);
        heap_remember(object);
    }
    return (value *)object + words_for(object->count);
}

/* Cheney's algorithm, with a queue in each generation. Gives the bytes that it copied. */
static size_t copy_live_objects(value *bottom, value *top) {
    value *const old_before = old.next;
    TMK_NEXT(roots);
    for (value *root = bottom; root < top; root++) {
        *root = evacuate(*root);
    }
    /* The set is rebuilt in place: an entry adds at most itself. */
    const size_t count = is_major ? 0 : remembered_count;
    remembered_count = 0;
    for (size_t index = 0; index < count; index++) {
        scavenge(remembered[index], true);
    }
    TMK_NEXT(scan);
    value *young_scan = young.start;
    value *old_scan = old_before;
    while (young_scan < young.next || old_scan < old.next) {
        if (young_scan < young.next) {
            young_scan = scavenge((struct object *)young_scan, false);
        } else {
            old_scan = scavenge((struct object *)old_scan, true);
        }
    }
    return used(&young) + bytes_between(old_before, old.next);
}

static void collect(value *bottom, value *top, const char *reason) {
    const struct heap_statistics before = totals;
    totals = heap_statistics();
    value *const spare = from_young.start;
    from_young = young;
    young = (struct space){spare, spare, spare};
    const size_t copied = copy_live_objects(bottom, top);
    totals.copied_bytes += copied;
    open_nursery();
    if (is_major) {
        old.limit = old.next + (old.next - old.start) + OLD_SLACK;
        TMK_EMIT(old_limit_set, size(&old));
    }

    TMK_SET(stack_size, bytes_between(bottom, top));
    TMK_OBSERVE(machine_words_copied, copied / sizeof(value));
    tmk_collection_record(&(struct tmk_collection){
        .reason = reason,
        .generation = is_major,
        .heap_bytes = size(&young) + size(&old),
        .live_bytes = used(&young) + used(&old),
        .allocated_bytes = totals.allocated_bytes - before.allocated_bytes,
        .copied_bytes = copied,
        .promoted_bytes = totals.promoted_bytes - before.promoted_bytes,
    });
}

static void add_to_snapshot(const struct space *space) {
    for (const value *next = space->start; next < space->next;) {
        const struct object *object = (const struct object *)next;
        TMK_SNAPSHOT_ADD(object->site, bytes_of(object));
        next += words_for(object->count);
    }
}

/* Just after a major collection, the heap holds exactly what is alive. */
static void take_snapshot(const char *label) {
    TMK_NEXT(snapshot);
    tmk_snapshot_begin(label);
    add_to_snapshot(&young);
    add_to_snapshot(&old);
    tmk_snapshot_end();
}

static void collect_major(value *bottom, value *top, const char *reason) {
    if (prints_census) {
        census_print(bottom, top);
    }
    TMK_BEGIN(major);
    is_major = true;
    totals.major_collections++;
    from_old = old;
    old = space_new(2 * (used(&from_old) + used(&young)) + OLD_SLACK * sizeof(value));
    collect(bottom, top, reason);
    free(from_old.start);
    from_old = (struct space){0};
    allocated_at_major = totals.allocated_bytes;
    if (tmk_snapshot_is_due()) {
        take_snapshot(reason);
    }
    TMK_END(major);
}

void heap_collect(value *bottom, value *top) {
    if (nursery - young.start > old.limit - old.next) {
        collect_major(bottom, top, "old generation full");
    } else if (totals.allocated_bytes - allocated_at_major >
               ALLOCATION_PER_OLD_LIMIT * size(&old)) {
        collect_major(bottom, top, "periodic");
    } else {
        TMK_BEGIN(minor);
        is_major = false;
        totals.minor_collections++;
        collect(bottom, top, "nursery full");
        TMK_END(minor);
    }
}

void heap_snapshot(value *bottom, value *top) {
    tmk_snapshot_request();
    collect_major(bottom, top, "requested");
}
