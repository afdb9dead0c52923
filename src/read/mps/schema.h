/* One version's events as record types, and what some of them mean whatever the version. */
#pragma once

#include "model/trace.h"
#include "read/mps/versions.h"

enum { MPS_HEADER_SIZE = 16, MPS_CODE_LIMIT = 256, MPS_FIELD_LIMIT = 21, MPS_ARGUMENT_LIMIT = 5 };

/* Each comment gives the arguments. */
enum mps_meaning {
    MPS_NOTHING,
    MPS_ARENA_CREATE,  /* arena */
    MPS_ARENA_DESTROY, /* arena */
    MPS_POLL_BEGIN,    /* arena */
    MPS_POLL_END,      /* arena, whether it did work */
    MPS_POLL_EITHER,   /* arena, whether it did work, a number that both ends share */
    MPS_ACCESS_BEGIN,  /* arena */
    MPS_ACCESS_END,    /* arena */
    MPS_ACCESS_EITHER, /* arena, a number that both ends share */
    MPS_FLIP_BEGIN,    /* arena */
    MPS_FLIP_END,      /* arena */
    MPS_ALLOC,         /* base, size, pool */
    MPS_FREE,          /* base, size, pool (version 2 only) */
    MPS_TRACE_START,   /* trace */
    MPS_LAST_SURVEYED = MPS_TRACE_START,
    MPS_TRACE_CREATE,    /* trace, arena, why */
    MPS_CONDEMN_CHAIN,   /* trace (version 2 only), oldest generation */
    MPS_CONDEMN_ALL,     /* trace */
    MPS_GENERATION_END,  /* trace, generation, bytes condemned, forwarded and preserved */
    MPS_TRACE_DESTROY,   /* trace */
    MPS_GENERATION_INIT, /* generation, serial */
    MPS_POOL_INIT,       /* pool, class */
    MPS_MAP,             /* base, limit */
    MPS_UNMAP,           /* base, limit */
    MPS_BUFFER_INIT,     /* buffer, whether it is the client's */
    MPS_BUFFER_FILL,     /* buffer, bytes */
    MPS_BUFFER_EMPTY,    /* buffer, bytes */
    MPS_INTERN,          /* id, string */
    MPS_LABEL,           /* address, id */
    MPS_MEANING_COUNT,
};

struct mps_field {
    char sort;    /* 0 for an argument that the version lacks */
    uint8_t mask; /* of a boolean's byte */
    uint16_t offset;
};

struct mps_layout {
    struct record_type *type; /* NULL for an unknown code */
    enum mps_kind kind;
    enum mps_meaning meaning;
    uint16_t least_size;
    struct mps_field fields[MPS_FIELD_LIMIT];
    struct mps_field arguments[MPS_ARGUMENT_LIMIT];
};

struct mps_schema {
    const struct mps_version *version;
    struct mps_layout layouts[MPS_CODE_LIMIT];
};

extern const char *const mps_kind_names[MPS_KIND_COUNT];

void mps_schema_init(struct mps_schema *schema, const struct mps_version *version,
                     struct trace *trace);

/* The text of a collection's reason, or NULL. */
const char *mps_reason(const struct mps_version *version, uint64_t why);
bool mps_reason_condemns_all(const struct mps_version *version, uint64_t why);

static inline uint64_t mps_load(const uint8_t *bytes, size_t width) {
    uint64_t value = 0;
    memcpy(&value, bytes, width);
    return GUINT64_FROM_LE(value);
}

static inline uint16_t mps_code(const uint8_t *record) { return (uint16_t)mps_load(record, 2); }
static inline uint16_t mps_size(const uint8_t *record) { return (uint16_t)mps_load(record + 2, 2); }
static inline uint64_t mps_ticks(const uint8_t *record) { return mps_load(record + 8, 8); }

/* Padding holds leftovers, so this reads only the field's own bits. A double is left as bits. */
static inline uint64_t mps_number(const uint8_t *record, struct mps_field field) {
    switch (field.sort) {
    case 0:
    case 'S':
        return 0;
    case 'B':
        return (record[field.offset] & field.mask) != 0;
    case 'U':
        return mps_load(record + field.offset, 4);
    default:
        return mps_load(record + field.offset, 8);
    }
}

static inline struct text mps_text(const uint8_t *record, struct mps_field field) {
    const char *bytes = (const char *)record + field.offset;
    return (struct text){bytes, (uint32_t)strnlen(bytes, mps_size(record) - field.offset), false};
}
