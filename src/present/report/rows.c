#include "present/report/rows.h"

void print_rest(FILE *out, uint32_t count) {
    if (count) {
        fprintf(out, "  and %s more, which --json lists\n", units_count(count).text);
    }
}

struct quantity shortened_path(const char *path) {
    enum { PATH_WIDTH = 28 };
    const size_t length = strlen(path);
    const char *rest =
        length > PATH_WIDTH ? g_utf8_find_next_char(path + length - PATH_WIDTH + 2, NULL) : path;
    struct quantity shortened;
    g_snprintf(shortened.text, sizeof shortened.text, "%s%s", rest == path ? "" : "...", rest);
    return shortened;
}
