/* Merges the rings by time. Each ring is a thread of the model, named after its domain. */
#include "read/ocaml/events.h"

#include "model/figure.h"
#include "read/ocaml/events_collections.h"
#include "read/ocaml/events_names.h"
#include "read/ocaml/events_schema.h"
#include "read/ocaml/ring_cursor.h"

#include <inttypes.h>

enum { ALL_BUFFER_WORDS = 1 << 20, BUFFER_WORDS = 1 << 14, RINGS_WARNED_OF = 8 };

struct domain {
    struct ring_cursor cursor;
    const uint64_t *next; /* its earliest unread record */
    uint64_t before;      /* the header of the record before that, or 0 */
    uint64_t lost_words;
    bool too_deep;
    struct participant part;
};

struct events {
    struct trace *trace;
    struct ring_file file;
    struct read_options options;
    struct domain *domains;
    uint32_t domain_count;
    struct domain **heap; /* those with a record, earliest first */
    uint32_t heap_size;
    bool finished;

    uint64_t origin_ns;
    uint64_t time_ns;
    bool stopped; /* by the runtime, as it exits */
    bool has_gaps;
    uint64_t resumptions;
    uint64_t unknown;
    uint64_t disordered;
    uint64_t buckets[OCAML_BUCKET_COUNT];

    struct events_schema schema;
    const struct record_type *gap;
    struct events_collections collections;
    struct batch batch;
    struct text custom; /* a batch ends at a record that has one */
    uint64_t custom_words[RING_RECORD_WORDS_LIMIT];
};

bool ocaml_events_recognises(const void *head, size_t size) {
    return ring_file_recognises(head, size);
}

static bool is_earlier(const struct domain *left, const struct domain *right) {
    return left->next[1] != right->next[1] ? left->next[1] < right->next[1] : left < right;
}

static void sift_down(struct events *events, uint32_t index) {
    struct domain **heap = events->heap;
    for (uint32_t child = 0; (child = 2 * index + 1) < events->heap_size; index = child) {
        child += child + 1 < events->heap_size && is_earlier(heap[child + 1], heap[child]);
        if (!is_earlier(heap[child], heap[index])) {
            break;
        }
        struct domain *earlier = heap[child];
        heap[child] = heap[index];
        heap[index] = earlier;
    }
}

static union value *add(struct events *events, const struct domain *domain, enum role role,
                        const struct record_type *type) {
    return batch_add(&events->batch, role, type, events->time_ns, domain->part.thread);
}

static void add_event(struct events *events, const struct domain *domain,
                      const struct record_type *type, union value first, union value second) {
    if (!events->options.only_count_events) {
        union value *values = add(events, domain, ROLE_EVENT, type);
        memcpy(values, (union value[]){first, second}, type->field_count * sizeof *values);
    }
}

static void add_gap(struct events *events, struct domain *domain) {
    events_collections_settle(&events->collections, &domain->part, events->time_ns);
    domain->part.nesting.depth = 0;
    add(events, domain, ROLE_GAP, events->gap);
}

static void lose_words(struct events *events, struct domain *domain, uint64_t words) {
    domain->lost_words = saturating_add(domain->lost_words, words);
    if (domain->before) {
        events->has_gaps = true;
        add_gap(events, domain);
    } else {
        events->trace->overwritten = true;
    }
}

/* The runtime starts and stops its rings inside a phase, of which they get one half. */
static bool is_half_phase(const struct domain *domain, bool begins) {
    return ring_type_of(domain->before) == RING_LIFECYCLE && !domain->part.nesting.depth &&
           ring_id_of(domain->before) == (begins ? LIFE_RING_STOP : LIFE_RING_START) &&
           (!begins || domain->cursor.position == domain->cursor.tail);
}

static void add_step(struct events *events, struct domain *domain, bool begins, unsigned id) {
    const struct phase_types *types = events_schema_phase(&events->schema, id);
    const struct record_type *type = types->inner;
    if (is_half_phase(domain, begins)) {
        add_event(events, domain, type, (union value){0}, (union value){0});
        return;
    }
    events_collections_add_step(&events->collections, &domain->part, events->time_ns, begins, id);
    if (type->phase != PHASE_CONCURRENT) {
        type = begins ? nesting_begin(&domain->part.nesting, (uint16_t)id, types)
                      : nesting_end(&domain->part.nesting, (uint16_t)id, types);
    }
    domain->too_deep = !type;
    if (type) {
        add(events, domain, begins ? ROLE_BEGIN : ROLE_END, type);
    }
}

static void add_counter(struct events *events, struct domain *domain, unsigned id, uint64_t value) {
    add(events, domain, ROLE_GAUGE, events_schema_counter(&events->schema, id))->number = value;
    events_collections_add_counter(&events->collections, &domain->part, events->time_ns, id, value);
}

static void add_lifecycle(struct events *events, struct domain *domain, const uint64_t *record) {
    const unsigned id = ring_id_of(*record);
    events->stopped |= id == LIFE_RING_STOP;
    if (id == LIFE_RING_RESUME) {
        events->resumptions++;
        major_heap_interrupt(&events->collections.heap, events->time_ns);
    } else if (id == LIFE_DOMAIN_END) {
        major_heap_end_domain(&events->collections.heap, &domain->part.share);
    }
    add_event(events, domain, events_schema_lifecycle(&events->schema, id),
              (union value){ring_length_of(*record) > 2 ? record[2] : 0}, (union value){0});
}

static void add_allocations(struct events *events, const struct domain *domain,
                            const uint64_t *counts) {
    for (uint64_t bucket = 0; bucket < OCAML_BUCKET_COUNT; bucket++) {
        events->buckets[bucket] = saturating_add(events->buckets[bucket], counts[bucket]);
        if (counts[bucket]) {
            add_event(events, domain, events->schema.kinds[RING_ALLOC], (union value){bucket},
                      (union value){counts[bucket]});
        }
    }
}

/* The payload is padded as OCaml's strings are: its last byte says by how much. */
static const struct text *copy_custom(struct events *events, const uint64_t *record) {
    const uint32_t count = ring_length_of(*record) - 2;
    for (uint32_t index = 0; index < count; index++) {
        const uint64_t word = record[2 + index];
        events->custom_words[index] = events->file.swapped ? __builtin_bswap64(word) : word;
    }
    const uint32_t last = count * (uint32_t)sizeof(uint64_t) - 1;
    const char *bytes = (const char *)events->custom_words;
    events->custom =
        (struct text){.bytes = bytes, .length = last - MIN(last, (uint8_t)bytes[last])};
    return &events->custom;
}

static void add_user(struct events *events, const struct domain *domain, const uint64_t *record) {
    const enum ring_type kind = ring_type_of(*record);
    const unsigned id = ring_id_of(*record);
    const struct record_type *type = events_schema_user(&events->schema, kind, id);
    union value value = {0};
    if (kind == RING_USER_BEGIN || kind == RING_USER_END) {
        add(events, domain, kind == RING_USER_BEGIN ? ROLE_BEGIN : ROLE_END, type);
    } else if (kind == RING_USER_INT) {
        add(events, domain, ROLE_GAUGE, type)->number = record[2];
    } else if (kind == RING_USER_UNIT) {
        events->schema.ids[id].unit_count++;
        add_event(events, domain, type, value, value);
    } else {
        events->schema.ids[id].custom_count++;
        value.text = events->options.only_count_events ? NULL : copy_custom(events, record);
        add_event(events, domain, type, value, value);
    }
}

static void add_record(struct events *events, struct domain *domain, const uint64_t *record) {
    const enum ring_type type = ring_type_of(*record);
    if (type == RING_GAP) {
        lose_words(events, domain, record[2]);
        return;
    }
    if (!events->schema.kinds[type]) {
        events->unknown++;
        return;
    }
    events->schema.kinds[type]->event_count++;
    if (type == RING_BEGIN || type == RING_END) {
        add_step(events, domain, type == RING_BEGIN, ring_id_of(*record));
    } else if (type == RING_COUNTER) {
        add_counter(events, domain, ring_id_of(*record), record[2]);
    } else if (type == RING_LIFECYCLE) {
        add_lifecycle(events, domain, record);
    } else if (type == RING_ALLOC) {
        add_allocations(events, domain, record + 2);
    } else {
        add_user(events, domain, record);
    }
    domain->before = *record;
}

static uint64_t time_of(const struct events *events, const uint64_t *record) {
    return record[1] - MIN(record[1], events->origin_ns);
}

/* The domain's share of the heap cannot be known before its next record. */
static void lose_sight(struct events *events, const struct domain *domain) {
    major_heap_interrupt(&events->collections.heap,
                         domain->next ? time_of(events, domain->next) : UINT64_MAX);
}

/* Returns whether nothing was passed over. */
static bool advance(struct events *events, struct domain *domain) {
    domain->next = domain->too_deep ? NULL : ring_cursor_next(&domain->cursor);
    if (domain->cursor.lost_words) {
        lose_words(events, domain, domain->cursor.lost_words);
        domain->cursor.lost_words = 0;
        return false;
    }
    return !domain->too_deep && domain->cursor.fault == RING_SOUND;
}

static void read_earliest(struct events *events) {
    struct domain *domain = events->heap[0];
    const uint64_t *record = domain->next;
    const uint64_t time_ns = time_of(events, record);
    const bool is_gap = ring_type_of(*record) == RING_GAP;
    events->disordered += time_ns < events->time_ns;
    events->time_ns = MAX(events->time_ns, time_ns);
    events->trace->bytes_read += ring_length_of(*record) * sizeof *record;
    add_record(events, domain, record);
    if (!advance(events, domain) || is_gap) {
        lose_sight(events, domain);
    }
    if (!domain->next) {
        events_collections_settle(&events->collections, &domain->part, events->time_ns);
        events->heap[0] = events->heap[--events->heap_size];
    }
    sift_down(events, 0);
}

/* Frees with g_free. NULL if all of the ring was read. */
static char *trouble_of(const struct domain *domain) {
    if (domain->too_deep) {
        return g_strdup_printf("was read only up to phases that nest over %d deep", NESTING_LIMIT);
    }
    if (domain->cursor.fault != RING_SOUND) {
        return g_strdup_printf("is %s, so its last %" PRIu64 " words were not read",
                               domain->cursor.fault == RING_CUT ? "cut short" : "damaged",
                               domain->cursor.tail - domain->cursor.position);
    }
    return domain->lost_words ? g_strdup_printf("overwrote %" PRIu64 " words of records, which "
                                                "no figure covers",
                                                domain->lost_words)
                              : NULL;
}

/* Returns whether every ring was whole. */
static bool judge_rings(struct events *events) {
    struct trace *trace = events->trace;
    unsigned troubled = 0;
    uint64_t lost_words = 0;
    for (uint32_t index = 0; index < events->domain_count; index++) {
        const struct domain *domain = &events->domains[index];
        g_autofree char *trouble = trouble_of(domain);
        if (trouble && troubled++ < RINGS_WARNED_OF) {
            trace_warn(trace, "The ring of domain %u %s.", domain->cursor.ring, trouble);
        }
        lost_words = saturating_add(lost_words, domain->lost_words);
    }
    if (troubled > RINGS_WARNED_OF) {
        trace_warn(trace, "%u more rings are not whole.", troubled - RINGS_WARNED_OF);
    }
    if (lost_words) {
        ocaml_add_total(trace,
                        trace_add_type(trace, "overwritten_words", "counter",
                                       "Words of records that the rings overwrote"),
                        lost_words);
    }
    if (lost_words || events->has_gaps) {
        trace->lost_events = FIGURE_UNKNOWN;
    }
    return !troubled && !events->has_gaps;
}

static void finish(struct events *events) {
    struct trace *trace = events->trace;
    const uint64_t end = ring_layout_file_size(&events->file.layout);
    const bool cut = events->file.input->size < end;
    events->finished = true;
    trace->duration_ns = events->time_ns;
    trace->complete = judge_rings(events) && events->stopped && !cut && !events->disordered;
    ocaml_check_end(trace, end, events->file.input->size);
    events_schema_finish(&events->schema);
    major_heap_finish(&events->collections.heap, trace);
    if (events->domain_count > 1) {
        trace_note(trace, "A gauge mixes the samples of all domains, so a level such as "
                          "major_heap_words is one domain's share, not the whole. `tickmark sql` "
                          "gives gauges, pauses and phases by domain, in the column `thread`.");
    }
    ocaml_set_buckets(trace, events->buckets, events_buckets);
    if (cut) {
        trace_warn(trace, "The file is cut short.");
    } else if (!events->stopped) {
        trace_warn(trace, "The rings were not stopped: the program still runs, or did not exit "
                          "normally, as after a signal, an uncaught exception or exec.");
    }
    if (trace->overwritten && events->domain_count > 1) {
        trace_warn(trace, "The rings reach back to different times, so the collector's share may "
                          "be too low, and utilisation too high.");
    }
    if (events->resumptions) {
        trace_warn(trace, "The program paused its events, and the file does not say for how long. "
                          "The collector's share is too low, and utilisation too high.");
    }
    if (events->disordered) {
        trace_warn(trace,
                   "Records out of time order were given the time of the one before: %" PRIu64 ".",
                   events->disordered);
    }
    if (events->unknown) {
        trace_warn(trace, "Records of an unknown type were skipped: %" PRIu64 ".", events->unknown);
    }
}

static size_t read_batch(struct trace *trace, const struct record **records) {
    struct events *events = trace->source.state;
    batch_empty(&events->batch);
    events->custom.bytes = NULL;
    while (events->heap_size && !batch_is_full(&events->batch) && !events->custom.bytes) {
        read_earliest(events);
    }
    if (!events->heap_size && !events->finished) {
        finish(events);
    }
    if (events->options.on_progress) {
        events->options.on_progress(events->options.context, trace);
    }
    *records = events->batch.records;
    return events->batch.count;
}

static void free_events(void *state) {
    struct events *events = state;
    for (uint32_t index = 0; index < events->domain_count; index++) {
        ring_cursor_clear(&events->domains[index].cursor);
    }
    input_free(events->file.input);
    g_free(events->domains);
    g_free(events->heap);
    g_free(events);
}

static void add_domain(struct events *events, uint32_t ring, struct ring_ends ends) {
    struct trace *trace = events->trace;
    const size_t share = ALL_BUFFER_WORDS / events->file.layout.ring_count;
    struct domain *domain = &events->domains[events->domain_count++];
    ring_cursor_init(&domain->cursor, &events->file, ring, ends.tail,
                     CLAMP(share, RING_RECORD_WORDS_LIMIT + 1, BUFFER_WORDS));
    domain->cursor.fault = ends.head > ends.tail ? RING_DAMAGED : RING_SOUND;
    domain->part.thread = trace_add_thread(trace, ring);
    trace_thread(trace, domain->part.thread)->name = g_strdup_printf("domain %u", ring);
    trace->bytes_total +=
        MIN(ends.tail - ends.head, events->file.layout.ring_words) * sizeof(uint64_t);
    advance(events, domain);
    const uint64_t *first = domain->next;
    if (!first) {
        return;
    }
    events->heap[events->heap_size++] = domain;
    events->origin_ns = MIN(events->origin_ns, first[1]);
    /* The matcher of phases must know from the start. */
    trace->overwritten |= ring_type_of(*first) == RING_GAP;
    if (ring_type_of(*first) == RING_LIFECYCLE && ring_id_of(*first) == LIFE_RING_START &&
        ring_length_of(*first) > 2) {
        trace->pid = first[2];
    }
}

static void add_domains(struct events *events) {
    const uint32_t count = (uint32_t)events->file.layout.ring_count;
    events->domains = g_new0(struct domain, count);
    events->heap = g_new(struct domain *, count);
    events->origin_ns = UINT64_MAX;
    struct ring_ends ends;
    for (uint32_t ring = 0; ring < count && ring_file_ends(&events->file, ring, &ends); ring++) {
        if (ends.tail) {
            add_domain(events, ring, ends);
        }
    }
    for (uint32_t index = 0; index < events->domain_count; index++) {
        const struct domain *domain = &events->domains[index];
        if (domain->lost_words || !domain->next || ring_type_of(*domain->next) == RING_GAP) {
            lose_sight(events, domain);
        }
    }
    for (uint32_t index = events->heap_size; index--;) {
        sift_down(events, index);
    }
}

struct trace *ocaml_events_open(struct input *input, const struct read_options *options,
                                GError **error) {
    struct ring_file file;
    if (!ring_file_init(&file, input, error)) {
        return NULL;
    }
    struct events *events = g_new0(struct events, 1);
    struct trace *trace = trace_new();
    events->trace = trace;
    events->file = file;
    events->options = *options;
    trace->format = "OCaml runtime events";
    trace->source = (struct trace_source){read_batch, free_events, events};
    events_schema_init(&events->schema, trace, &events->file);
    events->gap = trace_add_type(trace, "gap", "gap", "");
    events_collections_init(&events->collections, trace, &events->batch,
                            events->schema.old_numbers);
    add_domains(events);
    return trace;
}
