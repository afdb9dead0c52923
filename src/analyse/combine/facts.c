#include "analyse/combine/facts.h"

#include "model/figure.h"

#include <inttypes.h>

void fact_sum_init(struct fact_sum *sum, struct trace *trace) {
    *sum = (struct fact_sum){
        .trace = trace,
        .types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .counters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .counter_list = g_steal_pointer(&trace->counters),
    };
    trace->counters = g_array_new(false, false, sizeof(struct counter));
}

void fact_sum_clear(struct fact_sum *sum) {
    g_hash_table_unref(sum->types);
    g_hash_table_unref(sum->counters);
    g_array_unref(sum->counter_list);
}

static struct record_type *find_type(struct fact_sum *sum, const struct record_type *original) {
    g_autofree char *key = g_strdup_printf(
        "%d %zu %zu %s%s%s", (int)original->phase, strlen(original->kind), strlen(original->name),
        original->kind, original->name, original->group ? original->group : "");
    struct record_type *type = g_hash_table_lookup(sum->types, key);
    if (!type) {
        type = trace_add_type(sum->trace, original->name, original->kind, original->description);
        type->group = g_strdup(original->group);
        type->phase = original->phase;
        g_hash_table_insert(sum->types, g_steal_pointer(&key), type);
    }
    return type;
}

static struct bin *bin_at(const GArray *bins, guint index) {
    return &g_array_index(bins, struct bin, index);
}

static char *key_of_counter(const struct counter *counter) {
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%" PRIu32 " %d", counter->type->index, (int)counter->form);
    for (guint index = 0; counter->bins && index < counter->bins->len; index++) {
        g_string_append_printf(key, " %" PRIx64, bin_at(counter->bins, index)->largest);
    }
    return g_string_free(key, false);
}

static void add_counter(struct fact_sum *sum, struct counter counter) {
    counter.type = find_type(sum, counter.type);
    g_autofree char *key = key_of_counter(&counter);
    const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(sum->counters, key));
    if (!number) {
        counter.bins = counter.bins ? g_array_copy(counter.bins) : NULL;
        g_array_append_val(sum->counter_list, counter);
        g_hash_table_insert(sum->counters, g_steal_pointer(&key),
                            GUINT_TO_POINTER(sum->counter_list->len));
        return;
    }
    struct counter *into = &g_array_index(sum->counter_list, struct counter, number - 1);
    into->total = figure_add_whole(into->total, counter.total);
    into->count = saturating_add(into->count, counter.count);
    for (size_t use = 0; use < WORD_USE_COUNT; use++) {
        into->words[use] = saturating_add(into->words[use], counter.words[use]);
    }
    for (guint index = 0; counter.bins && index < counter.bins->len; index++) {
        struct bin *bin = bin_at(into->bins, index);
        bin->count = saturating_add(bin->count, bin_at(counter.bins, index)->count);
    }
}

static void add_size_buckets(struct fact_sum *sum, const struct trace *from) {
    struct trace *trace = sum->trace;
    GArray *buckets = trace->size_buckets;
    if (!buckets->len) {
        trace->sized_part = from->sized_part;
    } else if (from->size_buckets->len && g_strcmp0(trace->sized_part, from->sized_part) != 0) {
        sum->buckets_differ = true;
        return;
    }
    for (guint index = 0, place = 0; index < from->size_buckets->len; index++) {
        const struct bin *bucket = bin_at(from->size_buckets, index);
        while (place < buckets->len && bin_at(buckets, place)->smallest < bucket->smallest) {
            place++;
        }
        if (place < buckets->len && bin_at(buckets, place)->smallest == bucket->smallest) {
            struct bin *into = bin_at(buckets, place);
            sum->buckets_differ |= into->largest != bucket->largest;
            into->count = saturating_add(into->count, bucket->count);
            continue;
        }
        g_array_insert_vals(buckets, place, bucket, 1);
        if (from->sized_part) {
            g_ptr_array_insert(trace->size_bucket_names, (int)place,
                               from->size_bucket_names->pdata[index]);
        }
    }
}

static void add_misuse(GArray *misuses, const struct misuse_count *misuse) {
    for (guint index = 0; index < misuses->len; index++) {
        struct misuse_count *into = &g_array_index(misuses, struct misuse_count, index);
        if (strcmp(into->name, misuse->name) == 0) {
            into->count = saturating_add(into->count, misuse->count);
            return;
        }
    }
    g_array_append_vals(misuses, misuse, 1);
}

static void add_identity(struct trace *trace, const struct trace *from) {
    if (!trace->parts) {
        trace->format = from->format;
        trace->program = g_strdup(from->program);
        trace->complete = true;
    }
    if (strcmp(trace->format, from->format) != 0) {
        trace->format = "several";
    }
    if (g_strcmp0(trace->program, from->program) != 0) {
        g_clear_pointer(&trace->program, g_free);
    }
}

void fact_sum_add(struct fact_sum *sum, const struct trace *from) {
    struct trace *trace = sum->trace;
    add_identity(trace, from);
    trace->complete &= from->complete;
    trace->doubted |= from->doubted;
    trace->guesses_tick_rate |= from->guesses_tick_rate;
    trace->flight |= from->flight;
    trace->overwritten |= from->overwritten;
    trace->lost_events = figure_add_whole(trace->lost_events, from->lost_events);
    trace->writer_ns = saturating_add(trace->writer_ns, from->writer_ns);
    for (guint index = 0; index < from->threads->len; index++) {
        const struct thread *thread = trace_thread(from, index);
        const uint32_t added = trace_add_thread(trace, thread->id);
        trace_thread(trace, added)->name = g_strdup(thread->name);
    }
    for (guint index = 0; index < from->types->len; index++) {
        const struct record_type *original = from->types->pdata[index];
        struct record_type *type = find_type(sum, original);
        type->switched_off |= original->switched_off;
        type->event_count = saturating_add(type->event_count, original->event_count);
    }
    for (guint index = 0; index < from->counters->len; index++) {
        add_counter(sum, g_array_index(from->counters, struct counter, index));
    }
    for (guint index = 0; index < from->misuses->len; index++) {
        add_misuse(trace->misuses, &g_array_index(from->misuses, struct misuse_count, index));
    }
    add_size_buckets(sum, from);
}

void fact_sum_finish(struct fact_sum *sum) {
    GArray *empty = sum->trace->counters;
    sum->trace->counters = sum->counter_list;
    sum->counter_list = empty;
}
