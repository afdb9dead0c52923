#include "read/tmk/decoder.h"

#include "base/numbering.h"
#include "model/figure.h"

struct decoder *decoder_new(const struct definitions *definitions, struct rows *rows,
                            bool only_count_events) {
    struct decoder *decoder = g_new0(struct decoder, 1);
    decoder->trace = definitions->trace;
    decoder->definitions = definitions;
    decoder->rows = rows;
    decoder->only_count_events = only_count_events;
    decoder->threads = numbering_new();
    return decoder;
}

void decoder_free(struct decoder *decoder) {
    g_hash_table_unref(decoder->threads);
    g_free(decoder);
}

uint32_t decoder_thread(struct decoder *decoder, uint64_t thread_word) {
    uint32_t thread = numbering_find(decoder->threads, thread_word);
    if (thread == NO_NUMBER) {
        thread = trace_add_thread(decoder->trace, (uint32_t)thread_word);
        numbering_set(decoder->threads, thread_word, thread);
    }
    return thread;
}

void decoder_add_gap(struct decoder *decoder, uint64_t time_ns, uint32_t thread) {
    rows_forget(decoder->rows, thread);
    decoder->records[decoder->count++] = (struct record){
        .time_ns = time_ns, .type = decoder->definitions->gap, .thread = thread, .role = ROLE_GAP};
}

static union value *take_values(struct decoder *decoder, struct record *record) {
    union value *values = &decoder->values[decoder->values_used];
    decoder->values_used += record->type->field_count;
    record->values = values;
    return values;
}

/* One that is missing shows as a string that was cut to nothing. */
static const struct text *interned(struct decoder *decoder, uint64_t number) {
    static const struct text missing = {.bytes = "", .cut = true};
    const struct text *text = definitions_string(decoder->definitions, number);
    decoder->missing_strings += !text;
    return text ? text : &missing;
}

static bool decode_texts(struct decoder *decoder, const struct meaning *meaning,
                         const uint64_t *words, struct record *record) {
    const uint64_t *fields = record_fields(words);
    struct tail tail = record_tail(words);
    struct text *texts = &decoder->texts[decoder->values_used];
    union value *values = take_values(decoder, record);
    for (uint32_t index = 0; index < record->type->field_count; index++) {
        if (meaning->copied_fields >> index & 1) {
            if (!tail_take(&tail, fields[index], &texts[index])) {
                return false;
            }
            values[index].text = &texts[index];
        } else if (record->type->fields[index].type == FIELD_TEXT) {
            values[index].text = interned(decoder, fields[index]);
        } else {
            values[index].number = fields[index];
        }
    }
    return !tail.size;
}

static bool decode_label(struct decoder *decoder, const uint64_t *fields, struct record *record) {
    union value *values = take_values(decoder, record);
    record->thread = decoder_thread(decoder, fields[0]);
    values[0].number = fields[1];
    values[1].text = definitions_string(decoder->definitions, fields[2]);
    return values[1].text != NULL;
}

static bool decode_thread_name(struct decoder *decoder, const uint64_t *fields,
                               struct record *record) {
    const struct text *text = definitions_string(decoder->definitions, fields[1]);
    if (text) {
        take_values(decoder, record)->text = text;
        record->thread = decoder_thread(decoder, fields[0]);
        struct thread *thread = trace_thread(decoder->trace, record->thread);
        g_free(thread->name);
        thread->name = g_strndup(text->bytes, text->length);
    }
    return text != NULL;
}

static bool decode_sample(struct decoder *decoder, const uint64_t *fields, struct record *record) {
    const struct cell_range *range = definitions_cell(decoder->definitions, fields[0]);
    if (range) {
        record->type = range->type;
        union value *values = take_values(decoder, record);
        values[0].number = fields[0] - range->first;
        values[1].number = fields[1];
    }
    return range != NULL;
}

/* Returns false if some of its rows are missing. */
static bool close_rows(struct decoder *decoder, const uint64_t *fields, struct record *record) {
    const bool is_snapshot = record->role == ROLE_SNAPSHOT;
    GArray *rows = rows_close(decoder->rows, record->thread, fields[0]);
    if (!rows) {
        ++*(is_snapshot ? &decoder->rows->snapshots_left_out : &decoder->rows->survivors_left_out);
        return false;
    }
    struct usage sum = {0};
    for (guint index = 0; index < rows->len; index++) {
        const struct site_row *row = &g_array_index(rows, struct site_row, index);
        usage_add(&sum, (struct usage){row->bytes, row->blocks});
    }
    union value *values = take_values(decoder, record);
    if (is_snapshot) {
        (values++)->text = interned(decoder, fields[1]);
    }
    values[0].number = sum.bytes;
    values[1].number = sum.blocks;
    values[2].rows = rows;
    return true;
}

static bool decode(struct decoder *decoder, const struct meaning *meaning, const uint64_t *words,
                   struct record *record) {
    if (meaning->treatment == TREAT_AS_TEXTS) {
        return record_shape(words) == meaning->header &&
               decode_texts(decoder, meaning, words, record);
    }
    if (*words != meaning->header) {
        return false;
    }
    switch (record->role) {
    case ROLE_LABEL:
        return decode_label(decoder, record_fields(words), record);
    case ROLE_THREAD_NAME:
        return decode_thread_name(decoder, record_fields(words), record);
    case ROLE_RECORDING:
        record->thread = decoder_thread(decoder, record_fields(words)[0]);
        record->values = (const union value *)record_fields(words) + 1;
        return true;
    case ROLE_COUNTER:
        return decode_sample(decoder, record_fields(words), record);
    default:
        record->values = (const union value *)record_fields(words);
        return true;
    }
}

/* In flight mode, other threads' records of the same sort and time may have been overwritten. */
static bool is_before_horizon(const struct trace *trace, const struct record *record) {
    const enum phase_style phase = record->type->phase;
    if (phase == PHASE_PAUSE || record->role == ROLE_COLLECTION) {
        return record->time_ns < trace->pauses_from_ns;
    }
    return phase != PHASE_NONE && record->time_ns < trace->phases_from_ns;
}

void decoder_add(struct decoder *decoder, const uint64_t *words, uint64_t time_ns,
                 uint32_t *thread) {
    const struct meaning *meaning = definitions_meaning(decoder->definitions, *words);
    if (*words == record_header(RECORD_ROW, VARIANT_UNTIMED, 3) && *thread != NO_THREAD) {
        rows_add(decoder->rows, *thread, record_fields(words));
        return;
    }
    if (meaning->treatment == TREAT_AS_IGNORED) {
        return;
    }
    if (*words == record_header(RECORD_THREAD, VARIANT_TIMED, 1)) {
        *thread = decoder_thread(decoder, record_fields(words)[0]);
        return;
    }
    const size_t values_used = decoder->values_used;
    struct record *record = &decoder->records[decoder->count];
    *record = (struct record){
        .time_ns = time_ns, .type = meaning->type, .thread = *thread, .role = meaning->role};
    bool kept = decode(decoder, meaning, words, record) && record->thread != NO_THREAD;
    if (!kept) {
        decoder->undefined++;
    } else if (record->role == ROLE_EVENT) {
        meaning->type->event_count++;
        kept = !decoder->only_count_events;
    } else if (record->role == ROLE_SNAPSHOT || record->role == ROLE_SURVIVORS) {
        kept = close_rows(decoder, record_fields(words), record);
    } else {
        kept = !is_before_horizon(decoder->trace, record);
    }
    decoder->count += kept;
    decoder->values_used = kept ? decoder->values_used : values_used;
}
