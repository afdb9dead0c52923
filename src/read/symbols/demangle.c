#include "read/symbols/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

/* Back references let a short name stand for one of exponential length. */
enum { NAME_LIMIT = 2048 };

struct output {
    GString *text;
    jmp_buf full;
};

static void add(const char *bytes, size_t size, void *argument) {
    struct output *output = argument;
    g_string_append_len(output->text, bytes, (gssize)MIN(size, NAME_LIMIT - output->text->len));
    if (output->text->len == NAME_LIMIT) {
        g_string_append(output->text, "...");
        longjmp(output->full, 1);
    }
}

/* Rust comes first, since its older names are valid C++ ones too. */
static int write_name(const char *name, struct output *output) {
    if (setjmp(output->full) || rust_demangle_callback(name, 0, add, output)) {
        return 1;
    }
    g_string_truncate(output->text, 0);
    return cplus_demangle_v3_callback(name, 0, add, output);
}

char *demangle(const char *name) {
    if (!name || name[0] != '_' || (name[1] != 'Z' && name[1] != 'R')) {
        return NULL;
    }
    struct output output = {.text = g_string_new(NULL)};
    const gboolean failed = !write_name(name, &output);
    return g_string_free(output.text, failed);
}
