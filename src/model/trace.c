#include "model/trace.h"

static void free_type(void *type) { record_type_free(type); }

static void clear_thread(void *thread) { g_free(((struct thread *)thread)->name); }

static void clear_counter(void *element) {
    struct counter *counter = element;
    if (counter->bins) {
        g_array_unref(counter->bins);
    }
}

struct trace *trace_new(void) {
    struct trace *trace = g_new0(struct trace, 1);
    trace->types = g_ptr_array_new_with_free_func(free_type);
    trace->threads = g_array_new(false, true, sizeof(struct thread));
    g_array_set_clear_func(trace->threads, clear_thread);
    trace->counters = g_array_new(false, true, sizeof(struct counter));
    g_array_set_clear_func(trace->counters, clear_counter);
    trace->size_buckets = g_array_new(false, true, sizeof(struct bin));
    trace->size_bucket_names = g_ptr_array_new();
    trace->misuses = g_array_new(false, true, sizeof(struct misuse_count));
    profile_init(&trace->profile);
    trace->allocated_bytes = trace->max_live_bytes = FIGURE_UNKNOWN;
    trace->labels = g_ptr_array_new_with_free_func(g_free);
    trace->warnings = g_ptr_array_new_with_free_func(g_free);
    trace->notes = g_ptr_array_new_with_free_func(g_free);
    return trace;
}

void trace_free(struct trace *trace) {
    if (!trace) {
        return;
    }
    if (trace->source.free) {
        trace->source.free(trace->source.state);
    }
    g_ptr_array_unref(trace->types);
    g_array_unref(trace->threads);
    g_array_unref(trace->counters);
    g_array_unref(trace->size_buckets);
    g_ptr_array_unref(trace->size_bucket_names);
    g_array_unref(trace->misuses);
    profile_clear(&trace->profile);
    g_ptr_array_unref(trace->labels);
    g_ptr_array_unref(trace->warnings);
    g_ptr_array_unref(trace->notes);
    g_clear_pointer(&trace->parts, g_array_unref);
    g_clear_pointer(&trace->uneven_counters, g_hash_table_unref);
    g_free(trace->program);
    g_free(trace);
}

size_t trace_read(struct trace *trace, const struct record **batch) {
    size_t count = trace->source.read(trace, batch);
    trace->complete &= !trace->input_flawed;
    return count;
}

struct record_type *trace_add_type(struct trace *trace, const char *name, const char *kind,
                                   const char *description) {
    struct record_type *type = g_new0(struct record_type, 1);
    type->index = trace->types->len;
    type->name = g_strdup(name);
    type->kind = g_strdup(kind);
    type->description = g_strdup(description);
    g_ptr_array_add(trace->types, type);
    return type;
}

uint32_t trace_add_thread(struct trace *trace, uint64_t id) {
    struct thread thread = {.id = id};
    g_array_append_val(trace->threads, thread);
    return trace->threads->len - 1;
}

static void clear_part(void *element) {
    struct trace_part *part = element;
    g_free(part->path);
    g_free(part->program);
    g_ptr_array_unref(part->warnings);
}

void trace_add_part(struct trace *trace, struct trace_part part) {
    if (!trace->parts) {
        trace->parts = g_array_new(false, false, sizeof part);
        g_array_set_clear_func(trace->parts, clear_part);
    }
    g_array_append_val(trace->parts, part);
}

const struct trace_part *trace_part_of_thread(const struct trace *trace, uint32_t thread) {
    for (uint32_t index = trace->parts ? trace->parts->len : 0; index--;) {
        if (trace_part(trace, index)->first_thread <= thread) {
            return trace_part(trace, index);
        }
    }
    return NULL;
}

void trace_warn_about(struct trace *trace, unsigned scope, const char *format, ...) {
    trace->doubted |= scope;
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(trace->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void trace_note(struct trace *trace, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(trace->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}
