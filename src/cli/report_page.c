#include "cli/report_page.h"

#include "cli/output_file.h"
#include "cli/summarise.h"
#include "present/page/page.h"
#include "present/warnings.h"

static void watch(void *context, struct summary *summary, const struct record *batch,
                  size_t count) {
    struct timeline_fold **timeline = context;
    *timeline = *timeline ? *timeline : timeline_fold_new(summary);
    timeline_fold_add(*timeline, batch, count);
}

bool report_page(char *const *paths, size_t count, struct read_options options, const char *output,
                 GError **error) {
    struct output_file file;
    if (!output_file_open(&file, output, paths, count, error)) {
        return false;
    }
    struct timeline_fold *timeline = NULL;
    const struct summary_wishes wishes = {.watch = count == 1 ? watch : NULL, .context = &timeline};
    struct summary *summary = summary_of_files(paths, count, options, &wishes, error);
    if (!summary) {
        output_file_abandon(&file);
        return false;
    }
    if (count == 1) {
        timeline =
            timeline ? timeline : timeline_fold_new(summary); /* a trace may have no records */
        timeline_fold_finish(timeline, summary->duration_ns);
    }
    g_autoptr(GPtrArray) warnings = warnings_of_summary(summary);
    warnings_print(warnings, stderr);
    page_print(summary, timeline, paths, count, file.stream);
    g_clear_pointer(&timeline, timeline_fold_free);
    summary_of_file_free(summary);
    return output_file_finish(&file, error);
}
