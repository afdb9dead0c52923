#include "read/ghc/eventlog/facts.h"

#include "base/error.h"
#include "base/numbering.h"
#include "model/figure.h"
#include "read/ghc/eventlog/sites.h"

#include <fnmatch.h>
#include <inttypes.h>

enum { LABEL_LIMIT = 100000, LABEL_BYTES_LIMIT = 8 << 20, CLOSURE_LIMIT = 1000000 };

struct ghc_facts {
    struct eventlog *log;
    GHashTable *labels; /* a set of the trace's own strings */
    GString *label;
    size_t label_bytes;
    bool too_many_labels;
    GHashTable *closures; /* from a ticky counter's id to a code object */
};

static const char *const spark_names[SPARK_FIGURE_COUNT] = {"sparks_created",    "sparks_dud",
                                                            "sparks_overflowed", "sparks_converted",
                                                            "sparks_collected",  "sparks_fizzled"};

struct ghc_facts *ghc_facts_new(struct eventlog *log) {
    struct ghc_facts *facts = g_new(struct ghc_facts, 1);
    *facts = (struct ghc_facts){.log = log,
                                .labels = g_hash_table_new(g_str_hash, g_str_equal),
                                .label = g_string_new(NULL),
                                .closures = numbering_new()};
    return facts;
}

void ghc_facts_free(struct ghc_facts *facts) {
    g_hash_table_unref(facts->labels);
    g_string_free(facts->label, true);
    g_hash_table_unref(facts->closures);
    g_free(facts);
}

/* Programs log messages that all differ, so the limit here cannot be a reason to refuse a file. */
static void add_label(struct ghc_facts *facts, struct payload *payload) {
    const struct text text = payload_rest(payload);
    if (facts->too_many_labels || payload->ran_out) {
        return;
    }
    char *label =
        g_string_append_len(g_string_truncate(facts->label, 0), text.bytes, text.length)->str;
    for (char *nul = label; (nul = memchr(nul, 0, (size_t)(label + text.length - nul)));) {
        *nul = '\xff';
    }
    if (g_hash_table_contains(facts->labels, label)) {
        return;
    }
    facts->label_bytes += text.length;
    facts->too_many_labels =
        g_hash_table_size(facts->labels) == LABEL_LIMIT || facts->label_bytes > LABEL_BYTES_LIMIT;
    if (!facts->too_many_labels) {
        label = g_strdup(label);
        g_hash_table_add(facts->labels, label);
        g_ptr_array_add(facts->log->trace->labels, label);
    }
}

static bool is_word(struct text text, const char *word) {
    return text.length == strlen(word) && memcmp(text.bytes, word, text.length) == 0;
}

/* `run` puts options of its own after the program's name, and they are known by its file's name. */
static void skip_options_of_run(struct payload *payload) {
    struct payload rest = *payload;
    if (!is_word(payload_string(&rest), "+RTS") || !is_word(payload_string(&rest), "-l")) {
        return;
    }
    const struct text word = payload_string(&rest);
    g_autofree char *option = g_strndup(word.bytes, word.length);
    if (option && fnmatch("-ol*/tickmark-????????????????.eventlog", option, 0) == 0) {
        while (rest.left && !is_word(payload_string(&rest), "-RTS")) {
        }
        *payload = rest;
    }
}

static void name_program(struct trace *trace, struct payload *payload) {
    GString *command = g_string_new(NULL);
    payload_take(payload, 4);
    for (bool first = true; payload->left; first = false) {
        const struct text word = payload_string(payload);
        g_string_append(command, command->len ? " " : "");
        g_string_append_len(command, word.bytes, word.length);
        if (first) {
            skip_options_of_run(payload);
        }
    }
    g_free(trace->program);
    trace->program = g_string_free(command, !command->len);
}

/* Definitions come last, so a closure goes by its id until then. */
static struct code_object *closure_of(struct ghc_facts *facts, uint64_t id) {
    struct profile *profile = &facts->log->trace->profile;
    uint32_t index = numbering_find(facts->closures, id);
    if (index == NO_NUMBER) {
        const struct code_object code = {.place = profile_add_place(profile, (struct place){0})};
        g_autofree char *name = g_strdup_printf("0x%" PRIx64, id);
        profile_name_place(profile, code.place, name, strlen(name));
        index = numbering_set(facts->closures, id, profile->code_objects->len);
        g_array_append_val(profile->code_objects, code);
    }
    return &g_array_index(profile->code_objects, struct code_object, index);
}

static bool add_ticky(struct ghc_facts *facts, struct event *event, GError **error) {
    struct payload *payload = &event->payload;
    struct code_object *code = closure_of(facts, payload_number(payload, 8));
    if (event->id == TICKY_COUNTER_SAMPLE) {
        code->entries = saturating_add(code->entries, payload_number(payload, 8));
        code->allocated_bytes = saturating_add(code->allocated_bytes, payload_number(payload, 8));
        code->instance_bytes = saturating_add(code->instance_bytes, payload_number(payload, 8));
    } else {
        payload_take(payload, 2);
        payload_string(payload);
        const struct text name = payload_string(payload);
        profile_name_place(&facts->log->trace->profile, code->place, name.bytes, name.length);
    }
    return g_hash_table_size(facts->closures) <= CLOSURE_LIMIT ||
           fail(error, "%s has more than the limit of %d closures", facts->log->input->name,
                CLOSURE_LIMIT);
}

static void set_total(struct running_total *total, uint64_t value) {
    *total = (struct running_total){true, total->seen ? total->first : value, value};
}

static uint64_t own_part(const struct eventlog *log, struct running_total total) {
    return total.last - MIN(inherited_part(log, total), total.last);
}

bool ghc_facts_add(struct ghc_facts *facts, struct capability *capability, struct event event,
                   GError **error) {
    struct trace *trace = facts->log->trace;
    struct payload *payload = &event.payload;
    switch (event.id) {
    case THREAD_LABEL:
        payload_take(payload, 4);
        add_label(facts, payload);
        break;
    case USER_MSG:
    case USER_MARKER:
        add_label(facts, payload);
        break;
    case PROGRAM_ARGS:
        name_program(trace, payload);
        break;
    case OSPROCESS_PID:
    case OSPROCESS_PPID:
        payload_take(payload, 4);
        *(event.id == OSPROCESS_PID ? &trace->pid : &trace->parent_pid) =
            payload_number(payload, 4);
        break;
    case HEAP_ALLOCATED:
        if (heap_figure(payload) != FIGURE_UNKNOWN) {
            set_total(&capability->allocated_bytes, heap_figure(payload));
            trace->allocated_bytes = 0;
        }
        break;
    case HEAP_LIVE:
        trace->max_live_bytes = figure_max(trace->max_live_bytes, heap_figure(payload));
        break;
    case SPARK_COUNTERS:
        for (size_t index = 0; index < SPARK_FIGURE_COUNT; index++) {
            set_total(&capability->sparks[index], payload_number(payload, 8));
        }
        break;
    case HEAP_PROF_SAMPLE_COST_CENTRE:
    case HEAP_PROF_SAMPLE_STRING:
        ghc_sites_find(facts->log, &event);
        return ghc_sites_check(facts->log, error);
    case TICKY_COUNTER_DEF:
    case TICKY_COUNTER_SAMPLE:
        return add_ticky(facts, &event, error);
    default:
        break;
    }
    return true;
}

static void add_sparks(const struct eventlog *log) {
    for (size_t figure = 0; figure < SPARK_FIGURE_COUNT; figure++) {
        struct counter counter = {
            .type = trace_add_type(log->trace, spark_names[figure], "counter", "")};
        for (guint index = 0; index < log->capabilities->len; index++) {
            counter.total = saturating_add(
                counter.total, own_part(log, capability_at(log, index)->sparks[figure]));
        }
        g_array_append_val(log->trace->counters, counter);
    }
}

void ghc_facts_finish(struct ghc_facts *facts) {
    const struct eventlog *log = facts->log;
    struct trace *trace = log->trace;
    for (guint index = 0;
         trace->allocated_bytes != FIGURE_UNKNOWN && index < log->capabilities->len; index++) {
        trace->allocated_bytes = saturating_add(
            trace->allocated_bytes, own_part(log, capability_at(log, index)->allocated_bytes));
    }
    if (log->counts[SPARK_COUNTERS]) {
        add_sparks(log);
    }
    if (trace->forked) {
        trace_note(trace,
                   "The log begins late, as a forked child's does. Times count from its beginning, "
                   "and bytes allocated from its first collection.");
    }
    if (log->counts[CONC_SYNC_BEGIN]) {
        trace_warn_about(trace, SCOPE_PAUSES,
                         "The phase nonmoving_sync also stops the program, but is not counted "
                         "among the pauses.");
    }
    if (facts->too_many_labels) {
        trace_warn_about(
            trace, SCOPE_NONE,
            "Only the first %u distinct messages are listed as labels. `tickmark dump --kind "
            "user` shows them all.",
            trace->labels->len);
    }
}
