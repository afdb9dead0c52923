#include "read/ocaml/spacetime_names.h"

#include "base/error.h"
#include "read/symbols/elf_files.h"
#include "read/symbols/symbol_table.h"

enum { LOAD_ALIGNMENT = 4096, SAMPLE_SIZE = 64, ANCHOR_COUNT = 4 };

static bool starts_function(const GArray *symbols, uint64_t address) {
    const char *name = symbol_table_find(symbols, address);
    return name && name != symbol_table_find(symbols, address - 1);
}

static uint64_t sampled_function(const GArray *shapes, uint64_t index, uint64_t count) {
    return g_array_index(shapes, struct shape, index * shapes->len / count).function;
}

/* A few functions may come from plug-ins, or be the runtime's own and have no size. */
static bool fits(const GArray *symbols, const GArray *shapes, uint64_t bias) {
    const uint64_t count = MIN(shapes->len, SAMPLE_SIZE);
    uint64_t misses = 0;
    for (uint64_t index = 0; index < count && 4 * misses <= count; index++) {
        misses += !starts_function(symbols, sampled_function(shapes, index, count) - bias);
    }
    return 4 * misses <= count;
}

/* The profile does not say where a position-independent program was loaded. It is the whole number
   of pages that puts the profile's functions on the executable's. */
static bool find_bias(const GArray *symbols, const GArray *shapes, size_t file_size,
                      uint64_t *bias) {
    *bias = 0;
    if (fits(symbols, shapes, 0)) {
        return true;
    }
    for (uint64_t anchor = 0; anchor < ANCHOR_COUNT; anchor++) {
        const uint64_t function = sampled_function(shapes, anchor, ANCHOR_COUNT);
        for (uint64_t offset = function % LOAD_ALIGNMENT; offset < file_size;
             offset += LOAD_ALIGNMENT) {
            *bias = function - offset;
            if (starts_function(symbols, offset) && fits(symbols, shapes, *bias)) {
                return true;
            }
        }
    }
    return false;
}

static void name_place(struct profile *profile, uint32_t index, const GArray *symbols,
                       uint64_t bias) {
    struct place *place = profile_place(profile, index);
    /* A return address can lie just past the end of its function. */
    const bool is_entry = place->native && !place->passed_over;
    const char *symbol = symbol_table_find(symbols, place->address - bias - !is_entry);
    if (!symbol) {
        return;
    }
    if (!place->frame_count) {
        profile_set_frames(profile, index, &(struct frame){0}, 1);
    }
    place->frames[place->frame_count - 1].function =
        profile_string(profile, symbol, strnlen(symbol, PATH_MAX));
}

bool spacetime_name_functions(const struct spacetime_code *code, const char *executable,
                              GError **error) {
    const char *problem = NULL;
    Elf *file = elf_file_unchecked(executable, &problem);
    if (!file) {
        return fail(error, "cannot take function names from %s: %s", executable, problem);
    }
    Elf_Scn *full = elf_file_section(file, ".symtab");
    g_autoptr(GArray) symbols =
        symbol_table_read(file, full ? full : elf_file_section(file, ".dynsym"));
    size_t file_size = 0;
    elf_rawfile(file, &file_size);
    uint64_t bias = 0;
    const bool found = find_bias(symbols, code->shapes, file_size, &bias);
    for (uint32_t index = 1; found && index < code->profile->places->len; index++) {
        name_place(code->profile, index, symbols, bias);
    }
    elf_end(file);
    return found ||
           fail(error, "%s is stripped, or is not the program that wrote this profile", executable);
}
