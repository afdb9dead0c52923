#include "cli/export_profile.h"

#include "base/error.h"
#include "cli/output_file.h"
#include "cli/summarise.h"
#include "present/export/profiles.h"
#include "present/warnings.h"

/* Returns a new string: the names of those that have data in `heap`, or of all if that is NULL. */
static char *list_weighings(const struct heap *heap) {
    GString *names = g_string_new(NULL);
    for (enum weighing each = 0; each < WEIGHING_COUNT; each++) {
        if (!heap || weighing_has_data(heap, each)) {
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", weighing_name(each));
        }
    }
    return g_string_free(names, false);
}

static bool find_weighing(const char *name, enum weighing *weighing, GError **error) {
    for (*weighing = 0; *weighing < WEIGHING_COUNT; ++*weighing) {
        if (strcmp(name, weighing_name(*weighing)) == 0) {
            return true;
        }
    }
    g_autofree char *names = list_weighings(NULL);
    return fail(error, "--weight needs one of %s, not '%s'", names, name);
}

static bool settle_weighing(const struct export_request *request, const struct heap *heap,
                            enum weighing *weighing, GError **error) {
    if (request->weight ? weighing_has_data(heap, *weighing) : weighing_choose(heap, weighing)) {
        return true;
    }
    const char *subject = request->input_count > 1 ? "the combined trace" : request->inputs[0];
    g_autofree char *names = list_weighings(heap);
    return *names ? fail(error, "%s has no %s, only %s", subject, request->weight, names)
                  : fail(error, "%s has no heap profile and no counts of calls", subject);
}

static bool export_profile(const struct export_request *request, bool folded, GError **error) {
    enum weighing weighing = 0;
    struct output_file file;
    if ((request->weight && !find_weighing(request->weight, &weighing, error)) ||
        !output_file_open(&file, request->output, request->inputs, request->input_count, error)) {
        return false;
    }
    struct summary *summary =
        summary_of_files(request->inputs, request->input_count, request->reading,
                         &(struct summary_wishes){0}, error);
    if (!summary) {
        output_file_abandon(&file);
        return false;
    }
    g_autoptr(GPtrArray) warnings = warnings_of_heap(summary);
    notes_print(summary->trace, stderr);
    warnings_print(warnings, stderr);
    bool fine = settle_weighing(request, &summary->heap, &weighing, error);
    if (fine && folded) {
        if (!request->weight) {
            fprintf(stderr, "tickmark: note: The stacks are weighted by %s.\n",
                    weighing_name(weighing));
        }
        folded_write(&summary->heap, weighing, file.stream);
    } else if (fine) {
        fine = pprof_write(summary, weighing, warnings, file.stream) ||
               output_failure(request->output, error);
    }
    fine = fine && output_file_finish(&file, error);
    output_file_abandon(&file);
    summary_of_file_free(summary);
    return fine;
}

bool export_pprof(const struct export_request *request, GError **error) {
    return output_may_be_binary(request->output, error) && export_profile(request, false, error);
}

bool export_folded(const struct export_request *request, GError **error) {
    return export_profile(request, true, error);
}
