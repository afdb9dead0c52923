#include "fake_trace.h"

enum { BATCH_SIZE = 3, FIRST_THREAD_ID = 100 };

struct fake {
    GArray *records;
    GPtrArray *values;
    size_t next;
};

static size_t read_batch(struct trace *trace, const struct record **batch) {
    struct fake *fake = trace->source.state;
    size_t count = MIN(fake->records->len - fake->next, (size_t)BATCH_SIZE);
    *batch = count ? &g_array_index(fake->records, struct record, fake->next) : NULL;
    fake->next += count;
    return count;
}

static void free_fake(void *state) {
    struct fake *fake = state;
    g_array_unref(fake->records);
    g_ptr_array_unref(fake->values);
    g_free(fake);
}

struct trace *fake_trace_new(void) {
    struct fake *fake = g_new0(struct fake, 1);
    fake->records = g_array_new(false, false, sizeof(struct record));
    fake->values = g_ptr_array_new_with_free_func(g_free);
    struct trace *trace = trace_new();
    trace->format = "fake";
    trace->complete = true;
    trace->source = (struct trace_source){read_batch, free_fake, fake};
    return trace;
}

void fake_add(struct trace *trace, uint64_t time_ns, uint32_t thread, enum role role,
              const struct record_type *type, const union value *values) {
    struct fake *fake = trace->source.state;
    while (trace->threads->len <= thread) {
        trace_add_thread(trace, FIRST_THREAD_ID + trace->threads->len);
    }
    union value *copy = g_memdup2(values, type->field_count * sizeof *values);
    g_ptr_array_add(fake->values, copy);
    struct record record = {time_ns, type, copy, thread, role};
    g_array_append_val(fake->records, record);
}

struct record_type *fake_type(struct trace *trace, const char *name, enum field_type field_type) {
    struct record_type *type = trace_add_type(trace, name, "test", "");
    record_type_add_field(type, "value", field_type);
    return type;
}

static struct record_type *type_named(struct trace *trace, const char *name) {
    for (uint32_t index = 0; index < trace->types->len; index++) {
        struct record_type *type = trace->types->pdata[index];
        if (strcmp(type->name, name) == 0) {
            return type;
        }
    }
    struct record_type *type = trace_add_type(trace, name, "phase", "");
    type->phase = *name == 'P'   ? PHASE_PAUSE
                  : *name == 'C' ? PHASE_CONCURRENT
                  : *name == 'S' ? PHASE_STOPPING
                                 : PHASE_PLAIN;
    return type;
}

static void add_step(struct trace *trace, char *step) {
    uint64_t thread = 0;
    uint64_t time_ns = g_ascii_strtoull(step, &step, 10);
    if (*step == ':') {
        thread = time_ns;
        time_ns = g_ascii_strtoull(step + 1, &step, 10);
    }
    if (*step == '(' || *step == ')') {
        struct record_type *type = fake_type(trace, "recording", FIELD_BOOLEAN);
        record_type_add_field(type, "phases", FIELD_BOOLEAN);
        union value running = {*step == ')'};
        fake_add(trace, time_ns, 0, ROLE_RECORDING, type, (union value[]){running, running});
        return;
    }
    enum role role = *step == '+'   ? ROLE_BEGIN
                     : *step == '>' ? ROLE_NEXT
                     : *step == '-' ? ROLE_END
                                    : ROLE_GAP;
    fake_add(trace, time_ns, (uint32_t)thread, role, type_named(trace, step + 1), NULL);
}

void fake_add_steps(struct trace *trace, const char *steps) {
    g_auto(GStrv) words = g_strsplit(steps, " ", -1);
    for (char **word = words; *word; word++) {
        add_step(trace, *word);
    }
}

struct summary *fake_summarise(struct trace *trace) {
    struct summary *summary = summary_new(trace);
    const struct record *batch = NULL;
    for (size_t count = 0; (count = trace_read(trace, &batch)) > 0;) {
        summary_add(summary, batch, count);
    }
    summary_finish(summary);
    return summary;
}

void fake_free(struct summary *summary) {
    struct trace *trace = (struct trace *)summary->trace;
    summary_free(summary);
    trace_free(trace);
}
