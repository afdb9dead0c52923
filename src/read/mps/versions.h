/* What each version of the format calls its events, and where it keeps their parameters. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum mps_kind {
    MPS_ARENA,
    MPS_POOL,
    MPS_TRACE,
    MPS_SEG,
    MPS_REF,
    MPS_OBJECT,
    MPS_USER,
    MPS_KIND_COUNT
};

struct mps_definition {
    const char *name; /* NULL for a code that is not in use */
    enum mps_kind kind;
    /* Words of the form NAME:SORT:OFFSET, where a boolean's offset may be BYTE.BIT. The sorts are
       Pointer, Address, Word, Unsigned (32 bits), Double, Boolean and String. */
    const char *parameters;
};

struct mps_version {
    const char *name;
    uint32_t major;
    uint32_t median;
    uint16_t init_code;
    uint16_t sync_code;
    const struct mps_definition *events; /* by code */
    size_t code_count;
};

extern const struct mps_version mps_version1;
extern const struct mps_version mps_version2;
