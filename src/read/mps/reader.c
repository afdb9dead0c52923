#include "read/mps/reader.h"

#include "base/error.h"
#include "read/mps/collections.h"
#include "read/mps/head.h"
#include "read/mps/verdict.h"

#include <inttypes.h>

struct reader {
    struct read_options options;
    struct mps_schema schema;
    struct mps_survey survey;
    struct mps_clock clock;
    struct mps_batches batches;
    size_t next; /* in the current batch */
    uint64_t backward_events;
    bool finished;
    struct mps_pauses pauses;
    struct mps_labels labels;
    struct mps_memory memory;
    struct mps_collections collections;
    struct mps_output output;
};

bool mps_recognises(const void *head, size_t size) {
    return mps_head_read(&(struct mps_head){0}, head, size);
}

static void add_event(struct mps_output *output, const struct mps_layout *layout,
                      const uint8_t *record) {
    union value *values = mps_output_add(output, ROLE_EVENT, layout->type, 0);
    for (uint32_t index = 0; index < layout->type->field_count; index++) {
        const struct mps_field field = layout->fields[index];
        if (field.sort == 'S') {
            values[index].text = mps_output_text(output, mps_text(record, field));
        } else {
            values[index].number = mps_number(record, field);
        }
    }
}

static void interpret(struct reader *reader, const struct mps_layout *layout,
                      const uint8_t *record) {
    const struct mps_event event = mps_event_of(layout, record);
    if (event.meaning == MPS_INTERN) {
        mps_labels_intern(&reader->labels, event.arguments[0],
                          mps_text(record, layout->arguments[1]));
    } else if (event.meaning == MPS_LABEL) {
        mps_labels_attach(&reader->labels, event.arguments[0], event.arguments[1]);
    } else {
        mps_pauses_add(&reader->pauses, &event);
        mps_memory_add(&reader->memory, &event);
        mps_collections_add(&reader->collections, &event);
    }
}

static void add_entry(struct reader *reader, const struct mps_entry *entry) {
    const struct mps_layout *layout = &reader->schema.layouts[mps_code(entry->record)];
    const uint64_t time_ns = mps_clock_time(&reader->clock, entry->ticks);
    reader->backward_events += time_ns < reader->output.time_ns;
    reader->output.time_ns = MAX(reader->output.time_ns, time_ns);
    if (!reader->options.only_count_events) {
        add_event(&reader->output, layout, entry->record);
    }
    if (layout->meaning != MPS_NOTHING) {
        interpret(reader, layout, entry->record);
    }
}

static bool next_batch(struct reader *reader, struct trace *trace) {
    reader->next = 0;
    /* Events that are only counted move the clock too. */
    const uint64_t latest_ns = mps_clock_time(&reader->clock, reader->batches.latest_ticks);
    reader->output.time_ns = MAX(reader->output.time_ns, latest_ns);
    if (!mps_batches_next(&reader->batches)) {
        return false;
    }
    if (!reader->batches.sync) {
        mps_pauses_interrupt(&reader->pauses);
    }
    trace->bytes_read = reader->batches.offset;
    if (reader->options.on_progress) {
        reader->options.on_progress(reader->options.context, trace);
    }
    return true;
}

static void finish(struct reader *reader, struct trace *trace) {
    reader->finished = true;
    for (size_t code = 0; code < MPS_CODE_LIMIT; code++) {
        if (reader->batches.counts[code]) {
            reader->schema.layouts[code].type->event_count = reader->batches.counts[code];
        }
    }
    mps_memory_finish(&reader->memory);
    mps_generations_finish(&reader->collections.generations);
    if (reader->survey.kinds[MPS_ARENA]) {
        mps_add_total(trace, NULL, "barrier_hits", "Faults on protected memory",
                      reader->pauses.barrier_hits);
    }
    mps_verdict(trace, &reader->batches, &reader->survey, &reader->pauses);
    if (reader->backward_events) {
        trace_warn(trace,
                   "Time runs backwards between batches. Events moved to the time of the one "
                   "before: %" PRIu64 " or more.",
                   reader->backward_events);
    }
}

/* The records of one call come from one batch, because their texts point into it. */
static size_t read_records(struct trace *trace, const struct record **records) {
    struct reader *reader = trace->source.state;
    struct mps_output *output = &reader->output;
    output->count = 0;
    mps_memory_release_rows(&reader->memory);
    while (!reader->finished && mps_output_has_room(output)) {
        if (reader->next < reader->batches.count) {
            add_entry(reader, &reader->batches.entries[reader->next++]);
        } else if (output->count) {
            break;
        } else if (!next_batch(reader, trace) &&
                   !mps_collections_add_unfinished(&reader->collections)) {
            finish(reader, trace);
        }
    }
    *records = output->records;
    return output->count;
}

static void free_reader(void *state) {
    struct reader *reader = state;
    mps_collections_clear(&reader->collections);
    mps_memory_clear(&reader->memory);
    mps_labels_clear(&reader->labels);
    mps_pauses_clear(&reader->pauses);
    input_free(reader->batches.input);
    mps_batches_clear(&reader->batches);
    g_free(reader);
}

static void start(struct reader *reader, struct trace *trace, struct input *input,
                  const struct mps_head *head) {
    const struct mps_survey *survey = &reader->survey;
    reader->clock = mps_clock_make(trace, survey->first_sync, survey->last_sync,
                                   head->clocks_per_second, reader->options.tick_rate);
    reader->clock.origin = survey->earliest_ticks;
    reader->output.trace = trace;
    mps_batches_init(&reader->batches, input, &reader->schema,
                     reader->options.only_count_events ? MPS_SELECT_MEANINGFUL : MPS_SELECT_ALL);
    mps_pauses_replay(&reader->pauses, &reader->output);
    mps_labels_init(&reader->labels, &reader->output);
    mps_memory_init(&reader->memory, &reader->output, &reader->labels, survey, head->version);
    mps_collections_init(&reader->collections, head->version, &reader->pauses, &reader->memory);
    trace->format = head->version->name;
    trace->duration_ns = mps_clock_time(&reader->clock, survey->latest_ticks);
    trace->bytes_total = input->size;
    trace->source = (struct trace_source){read_records, free_reader, reader};
}

struct trace *mps_open(struct input *input, const struct read_options *options, GError **error) {
    struct mps_head head;
    if (!mps_head_read(&head, input->head, input->head_size) || !head.version) {
        fail(error,
             "%s is MPS telemetry %s; tickmark reads versions 1.6 and 2.0 of 64-bit little-endian "
             "programs",
             input->name, head.description);
        return NULL;
    }
    struct trace *trace = trace_new();
    struct reader *reader = g_new0(struct reader, 1);
    reader->options = *options;
    mps_schema_init(&reader->schema, head.version, trace);
    mps_pauses_init(&reader->pauses);
    if (!mps_survey_file(&reader->survey, input, &reader->schema, &reader->pauses, error)) {
        mps_pauses_clear(&reader->pauses);
        g_free(reader);
        trace_free(trace);
        return NULL;
    }
    start(reader, trace, input, &head);
    return trace;
}
