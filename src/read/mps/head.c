#include "read/mps/head.h"

#include "read/mps/batches.h"

enum {
    INIT_SIZE = 48,
    INIT_MAJOR = 16,
    INIT_MEDIAN = 20,
    INIT_MINOR = 24,
    INIT_WORD_WIDTH = 36,
    INIT_CLOCKS = 40,
    PACKED_INIT_SIZE = 40, /* with the 12-byte header of i386 */
    PACKED_WORD_WIDTH = 32,
    USUAL_CLOCKS = 1000000,
};

static const struct mps_version *const versions[] = {&mps_version1, &mps_version2};

static bool describe(struct mps_head *head, const char *description) {
    g_strlcpy(head->description, description, sizeof head->description);
    return true;
}

static bool is_width(uint64_t bits) { return bits == 32 || bits == 64; }

/* The record has at least INIT_SIZE bytes behind it. */
static bool read_init(struct mps_head *head, const struct mps_version *version,
                      const uint8_t *record) {
    const uint32_t width = (uint32_t)mps_load(record + INIT_WORD_WIDTH, 4);
    if (GUINT16_SWAP_LE_BE(mps_code(record)) == version->init_code &&
        is_width(GUINT32_SWAP_LE_BE(width))) {
        return describe(head, "of a big-endian machine");
    }
    if (mps_code(record) != version->init_code || mps_size(record) > INIT_SIZE) {
        return false;
    }
    if (width == 32 ||
        (mps_size(record) == PACKED_INIT_SIZE && mps_load(record + PACKED_WORD_WIDTH, 4) == 32)) {
        return describe(head, "of a 32-bit program");
    }
    if (mps_size(record) != INIT_SIZE || width != 64) {
        return false;
    }
    const uint32_t major = (uint32_t)mps_load(record + INIT_MAJOR, 4);
    const uint32_t median = (uint32_t)mps_load(record + INIT_MEDIAN, 4);
    g_snprintf(head->description, sizeof head->description, "version %u.%u.%u", major, median,
               (uint32_t)mps_load(record + INIT_MINOR, 4));
    head->version = major == version->major && median == version->median ? version : NULL;
    head->clocks_per_second = mps_load(record + INIT_CLOCKS, 8);
    return true;
}

bool mps_head_read(struct mps_head *head, const uint8_t *bytes, size_t size) {
    *head = (struct mps_head){.clocks_per_second = USUAL_CLOCKS};
    for (size_t at = 0; size - at >= MPS_HEADER_SIZE; at += mps_size(bytes + at)) {
        const uint8_t *record = bytes + at;
        for (size_t index = 0; index < G_N_ELEMENTS(versions); index++) {
            if (size - at >= INIT_SIZE && read_init(head, versions[index], record)) {
                return true;
            }
            if (size - at >= MPS_SYNC_SIZE && mps_is_sync(versions[index], record)) {
                head->version = versions[index];
                return true;
            }
        }
        if (!mps_size_is_possible(mps_size(record)) || mps_size(record) > size - at) {
            break;
        }
    }
    return false;
}
