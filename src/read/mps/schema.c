#include "read/mps/schema.h"

const char *const mps_kind_names[MPS_KIND_COUNT] = {"Arena", "Pool",   "Trace", "Seg",
                                                    "Ref",   "Object", "User"};

static const struct {
    const char *event;
    enum mps_meaning meaning;
    const char *arguments[MPS_ARGUMENT_LIMIT]; /* how the parameters' names start */
} meanings[] = {
    {"ArenaCreateVM", MPS_ARENA_CREATE, {"arena"}},
    {"ArenaCreateVMNZ", MPS_ARENA_CREATE, {"arena"}},
    {"ArenaCreateCL", MPS_ARENA_CREATE, {"arena"}},
    {"ArenaDestroy", MPS_ARENA_DESTROY, {"arena"}},
    {"ArenaPollBegin", MPS_POLL_BEGIN, {"arena"}},
    {"ArenaPollEnd", MPS_POLL_END, {"arena", "workWasDone"}},
    {"ArenaPoll", MPS_POLL_EITHER, {"arena", "workWasDone", "start"}},
    {"ArenaAccessBegin", MPS_ACCESS_BEGIN, {"arena"}},
    {"ArenaAccessEnd", MPS_ACCESS_END, {"arena"}},
    {"ArenaAccess", MPS_ACCESS_EITHER, {"arena", "count"}},
    {"TraceFlipBegin", MPS_FLIP_BEGIN, {"arena"}},
    {"TraceFlipEnd", MPS_FLIP_END, {"arena"}},
    {"ArenaAlloc", MPS_ALLOC, {"base", "size", "pool"}},
    {"ArenaFree", MPS_FREE, {"base", "size", "pool"}},
    {"TraceStart", MPS_TRACE_START, {"trace"}},
    {"TraceCreate", MPS_TRACE_CREATE, {"trace", "arena", "why"}},
    {"ChainCondemnAuto", MPS_CONDEMN_CHAIN, {"trace", "topCondemnedGen"}},
    {"TraceCondemnAll", MPS_CONDEMN_ALL, {"trace"}},
    {"TraceEndGen",
     MPS_GENERATION_END,
     {"trace", "gen", "condemned", "forwarded", "preservedInPlace"}},
    {"TraceDestroy", MPS_TRACE_DESTROY, {"trace"}},
    {"GenInit", MPS_GENERATION_INIT, {"gen", "serial"}},
    {"PoolInit", MPS_POOL_INIT, {"pool", "poolClass"}},
    {"VMMap", MPS_MAP, {"base", "limit"}},
    {"VMUnmap", MPS_UNMAP, {"base", "limit"}},
    {"BufferInit", MPS_BUFFER_INIT, {"buffer", "isMutator"}},
    {"BufferFill", MPS_BUFFER_FILL, {"buffer", "filled"}},
    {"BufferEmpty", MPS_BUFFER_EMPTY, {"buffer", "spare"}},
    {"Intern", MPS_INTERN, {"stringId", "string"}},
    {"Label", MPS_LABEL, {"address", "stringId"}},
    {"LabelPointer", MPS_LABEL, {"pointer", "stringId"}},
};

static const char *const reasons[] = {
    "nursery full",
    "memory running short",
    "idle time",
    "client request, incremental",
    "client request, blocking",
    "heap walk",
    "extension",
};

enum { FIRST_FULL_REASON = 1, LAST_FULL_REASON = 4 };

static uint64_t reason_index(const struct mps_version *version, uint64_t why) {
    return version->major == 1 ? why - 1 : why;
}

const char *mps_reason(const struct mps_version *version, uint64_t why) {
    const uint64_t index = reason_index(version, why);
    return index < G_N_ELEMENTS(reasons) ? reasons[index] : NULL;
}

bool mps_reason_condemns_all(const struct mps_version *version, uint64_t why) {
    const uint64_t index = reason_index(version, why);
    return index >= FIRST_FULL_REASON && index <= LAST_FULL_REASON;
}

static void add_field(struct mps_layout *layout, const char *parameter) {
    static const struct {
        enum field_type type;
        uint16_t width;
    } sorts[] = {
        ['P'] = {FIELD_ADDRESS, 8},  ['A'] = {FIELD_ADDRESS, 8}, ['W'] = {FIELD_UNSIGNED, 8},
        ['U'] = {FIELD_UNSIGNED, 4}, ['D'] = {FIELD_REAL, 8},    ['B'] = {FIELD_BOOLEAN, 1},
        ['S'] = {FIELD_TEXT, 1}};
    g_auto(GStrv) parts = g_strsplit_set(parameter, ":.", -1);
    const struct mps_field field = {
        .sort = parts[1][0],
        .offset = (uint16_t)g_ascii_strtoull(parts[2], NULL, 10),
        .mask = parts[3] ? (uint8_t)(1U << g_ascii_digit_value(parts[3][0])) : UINT8_MAX,
    };
    g_assert(layout->type->field_count < MPS_FIELD_LIMIT);
    layout->fields[layout->type->field_count] = field;
    layout->least_size = field.offset + sorts[(uint8_t)field.sort].width;
    record_type_add_field(layout->type, parts[0], sorts[(uint8_t)field.sort].type);
}

/* The field of this name or, failing that, one whose name starts with it. */
static struct mps_field field_named(const struct mps_layout *layout, const char *name) {
    struct mps_field found = {0};
    for (uint32_t index = 0; index < layout->type->field_count; index++) {
        const char *candidate = layout->type->fields[index].name;
        if (g_str_equal(candidate, name) || (!found.sort && g_str_has_prefix(candidate, name))) {
            found = layout->fields[index];
        }
    }
    return found;
}

static void find_meaning(struct mps_layout *layout) {
    for (size_t row = 0; row < G_N_ELEMENTS(meanings); row++) {
        if (g_str_equal(meanings[row].event, layout->type->name)) {
            layout->meaning = meanings[row].meaning;
            for (size_t index = 0; index < MPS_ARGUMENT_LIMIT && meanings[row].arguments[index];
                 index++) {
                layout->arguments[index] = field_named(layout, meanings[row].arguments[index]);
            }
        }
    }
}

void mps_schema_init(struct mps_schema *schema, const struct mps_version *version,
                     struct trace *trace) {
    schema->version = version;
    for (size_t code = 0; code < version->code_count; code++) {
        const struct mps_definition *event = &version->events[code];
        if (!event->name) {
            continue;
        }
        struct mps_layout *layout = &schema->layouts[code];
        layout->kind = event->kind;
        layout->type = trace_add_type(trace, event->name, mps_kind_names[event->kind], "");
        layout->type->is_event = true;
        g_auto(GStrv) parameters = g_strsplit(event->parameters, " ", -1);
        for (char **parameter = parameters; *parameter; parameter++) {
            add_field(layout, *parameter);
        }
        find_meaning(layout);
    }
}
