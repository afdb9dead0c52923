/* tickmark heap */
#include "cli/heap.h"

#include "base/error.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/summarise.h"
#include "present/heap.h"
#include "present/warnings.h"

#include <inttypes.h>

static const char usage[] =
    "Usage: tickmark heap FILE [OPTIONS]\n\n"
    "Shows what allocates, what stays alive and what grew. FILE may be - for standard\n"
    "input.\n\n"
    "Options:\n"
    "  --show WHAT     allocated, live, growth, survived, short-lived, calls or\n"
    "                  snapshots\n"
    "  --at MOMENT     what is live at peak, at end, or in the snapshot of this number\n"
    "  --since MOMENT  what grew since then\n"
    "  --by GROUPING   site, function, file or type\n"
    "  --top-down      a tree that starts from the outermost callers\n"
    "  --bottom-up     a tree that starts from the sites, and goes on to their callers\n"
    "  --depth LEVELS  how deep a tree goes; 32 unless told\n"
    "  --all           every row, and not only the largest\n"
    "  --executable PROGRAM\n"
    "                  take function names from it, for a Spacetime profile\n"
    "  --tick-rate RATE\n"
    "                  ticks a second, such as 2.4GHz, for MPS telemetry\n"
    "  --json          print one JSON object, with exact figures\n\n"
    "Examples:\n"
    "  tickmark heap heap.tmk --show live --at peak --top-down\n"
    "  tickmark heap heap.tmk --show growth --since 1 --by type\n";

enum { SHOW_SNAPSHOTS = MEASURE_COUNT, NOT_GIVEN = -1 };

static const char *const shows[] = {
    [MEASURE_ALLOCATED] = "allocated",     [MEASURE_LIVE] = "live",
    [MEASURE_GROWTH] = "growth",           [MEASURE_SURVIVED] = "survived",
    [MEASURE_SHORT_LIVED] = "short-lived", [MEASURE_CALLS] = "calls",
    [SHOW_SNAPSHOTS] = "snapshots",        NULL};

static const char *const groupings[] = {
    [BY_SITE] = "site", [BY_FUNCTION] = "function", [BY_FILE] = "file", [BY_TYPE] = "type", NULL};

struct request {
    const char *path;
    struct read_options reading;
    int show;
    int grouping;
    int64_t at; /* 0 if it was not given, as for the next two */
    int64_t since;
    uint32_t depth;
    enum shape shape;
    bool all;
    bool json;
};

static bool take_word(const char *option, const char *const *words, int *choice, GError **error) {
    for (*choice = 0; words[*choice]; ++*choice) {
        if (strcmp(optarg, words[*choice]) == 0) {
            return true;
        }
    }
    g_autofree char *list = g_strjoinv(", ", (char **)words);
    return fail(error, "%s needs one of %s, not '%s'", option, list, optarg);
}

static bool take_moment(const char *option, int64_t *moment, GError **error) {
    if (strcmp(optarg, "peak") == 0 || strcmp(optarg, "end") == 0) {
        *moment = *optarg == 'p' ? MOMENT_PEAK : MOMENT_END;
        return true;
    }
    return g_ascii_string_to_signed(optarg, 10, 1, INT64_MAX, moment, NULL) ||
           fail(error, "%s needs peak, end or a snapshot's number from 1 up, not '%s'", option,
                optarg);
}

static bool take_shape(struct request *request, enum shape shape, GError **error) {
    const bool clashes = request->shape != SHAPE_LIST && request->shape != shape;
    request->shape = shape;
    return !clashes || fail(error, "a tree is --top-down or --bottom-up, not both");
}

static bool take_depth(struct request *request, GError **error) {
    guint64 depth = 0;
    const bool fine = g_ascii_string_to_unsigned(optarg, 10, 1, UINT32_MAX, &depth, NULL);
    request->depth = (uint32_t)depth;
    return fine || fail(error, "--depth needs a number from 1 up, not '%s'", optarg);
}

static bool take_option(void *context, int option, GError **error) {
    struct request *request = context;
    switch (option) {
    case 'j':
        return request->json = true;
    case 'A':
        return request->all = true;
    case 's':
        return take_word("--show", shows, &request->show, error);
    case 'b':
        return take_word("--by", groupings, &request->grouping, error);
    case 'a':
        return take_moment("--at", &request->at, error);
    case 'S':
        return take_moment("--since", &request->since, error);
    case 'T':
        return take_shape(request, SHAPE_TOP_DOWN, error);
    case 'B':
        return take_shape(request, SHAPE_BOTTOM_UP, error);
    case 'd':
        return take_depth(request, error);
    default:
        return false;
    }
}

static bool reconcile(struct request *request, GError **error) {
    if (request->show == NOT_GIVEN && (request->at || request->since)) {
        request->show = request->since ? MEASURE_GROWTH : MEASURE_LIVE;
    }
    if (request->since && request->show != MEASURE_GROWTH) {
        return fail(error, "--since goes only with --show growth");
    }
    if (request->at && request->show != MEASURE_GROWTH && request->show != MEASURE_LIVE) {
        return fail(error, "--at goes only with --show live or --show growth");
    }
    if (request->depth && request->shape == SHAPE_LIST) {
        return fail(error, "--depth goes only with --top-down or --bottom-up");
    }
    if (request->show == SHOW_SNAPSHOTS &&
        (request->grouping != NOT_GIVEN || request->shape != SHAPE_LIST)) {
        return fail(error, "--show snapshots is a plain list; use --at to look into one");
    }
    return request->show != MEASURE_CALLS || request->grouping != BY_TYPE ||
           fail(error, "calls have no type");
}

static bool parse(struct request *request, int count, char **arguments, GError **error) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},        {"all", no_argument, NULL, 'A'},
        {"show", required_argument, NULL, 's'},  {"by", required_argument, NULL, 'b'},
        {"at", required_argument, NULL, 'a'},    {"since", required_argument, NULL, 'S'},
        {"top-down", no_argument, NULL, 'T'},    {"bottom-up", no_argument, NULL, 'B'},
        {"depth", required_argument, NULL, 'd'}, {0},
    };
    const struct syntax syntax = {usage, options, take_option};
    if (!arguments_read(count, arguments, &syntax, request, &request->reading, error)) {
        return false;
    }
    request->path = reconcile(request, error) ? arguments_file(count, arguments, error) : NULL;
    return request->path;
}

enum { OVERVIEW_ROWS = 5, LIST_ROWS = 20, TREE_DEPTH = 32 };

#define LEAST_SHARE_IN_TREE 0.01

static struct breakdown_plan plan_for(const struct request *request, const struct heap_page *page,
                                      enum measure_kind kind) {
    struct breakdown_plan plan = {
        .grouping = heap_view_natural_grouping(&page->summary->heap),
        .shape = request->shape,
        .depth_limit = request->depth,
    };
    if (request->grouping != NOT_GIVEN) {
        plan.grouping = (enum grouping)request->grouping;
    } else if (kind == MEASURE_CALLS ||
               (plan.shape == SHAPE_TOP_DOWN && plan.grouping == BY_SITE)) {
        plan.grouping = BY_FUNCTION;
    }
    if (!request->all && plan.shape == SHAPE_LIST) {
        plan.row_limit = page->overview && !request->json ? OVERVIEW_ROWS : LIST_ROWS;
    } else if (!request->all) {
        plan.least_share = LEAST_SHARE_IN_TREE;
        plan.depth_limit = request->depth ? request->depth : TREE_DEPTH;
    }
    return plan;
}

static void add_view(struct heap_page *page, const struct request *request,
                     struct measure measure) {
    const struct heap_view view =
        heap_view_make(&page->summary->heap, measure, plan_for(request, page, measure.kind));
    g_array_append_val(page->views, view);
}

/* JSON gets every measure. A terminal gets one screen, which has room for three lists or a tree. */
static void add_usual_views(struct heap_page *page, const struct request *request) {
    const struct heap *heap = &page->summary->heap;
    const guint room = request->json ? MEASURE_COUNT : request->shape == SHAPE_LIST ? 3 : 1;
    for (enum measure_kind kind = 0; kind < MEASURE_COUNT && page->views->len < room; kind++) {
        const struct measure measure = heap_view_usual_measure(heap, kind);
        if (heap_view_is_telling(heap, measure) &&
            (kind != MEASURE_CALLS || request->grouping != BY_TYPE)) {
            add_view(page, request, measure);
        }
    }
}

static bool check_moment(const struct heap *heap, int64_t moment, GError **error) {
    return moment <= (int64_t)heap->snapshots->len ||
           fail(error, "there is no snapshot %" PRId64 ": the trace has %u", moment,
                heap->snapshots->len);
}

static bool add_asked_view(struct heap_page *page, const struct request *request, GError **error) {
    static const char *const lacks[MEASURE_COUNT] = {
        [MEASURE_ALLOCATED] = "allocations by site",
        [MEASURE_LIVE] = "snapshots, and no side table of blocks",
        [MEASURE_GROWTH] = "two moments to compare",
        [MEASURE_SURVIVED] = "survivors of collections",
        [MEASURE_SHORT_LIVED] = "side table of blocks, which finds the short-lived ones",
        [MEASURE_CALLS] = "counts of calls",
    };
    const struct heap *heap = &page->summary->heap;
    struct measure measure = heap_view_usual_measure(heap, (enum measure_kind)request->show);
    measure.at = request->at ? request->at : measure.at;
    measure.since = request->since ? request->since : measure.since;
    if (!check_moment(heap, request->at, error) || !check_moment(heap, request->since, error)) {
        return false;
    }
    if (!(request->since ? measure_is_known : heap_view_is_telling)(heap, measure)) {
        return fail(error, "the trace has no %s", lacks[measure.kind]);
    }
    add_view(page, request, measure);
    if (measure.kind == MEASURE_CALLS && request->grouping == NOT_GIVEN &&
        request->shape == SHAPE_LIST && !request->json) {
        struct request by_point = *request;
        by_point.grouping = BY_SITE;
        add_view(page, &by_point, measure);
    }
    return true;
}

static bool print_page(const struct summary *summary, const struct request *request, FILE *out,
                       GError **error) {
    g_autoptr(GArray) views = g_array_new(false, false, sizeof(struct heap_view));
    g_array_set_clear_func(views, heap_view_clear);
    struct heap_page page = {.summary = summary,
                             .views = views,
                             .overview = request->show == NOT_GIVEN,
                             .lists_snapshots = request->show == SHOW_SNAPSHOTS};
    g_autoptr(GPtrArray) warnings = warnings_of_heap(summary);
    if (page.overview) {
        add_usual_views(&page, request);
    } else if (!page.lists_snapshots && !add_asked_view(&page, request, error)) {
        warnings_print(warnings, stderr);
        return false;
    }
    warn_if_redirected(warnings, out);
    (request->json ? heap_print_json : heap_print_text)(&page, out);
    return output_is_written(out, error);
}

void heap_print_overview(const struct summary *summary, FILE *out) {
    print_page(summary, &(struct request){.show = NOT_GIVEN, .grouping = NOT_GIVEN}, out, NULL);
}

static bool print_file(const struct request *request, GError **error) {
    const struct summary_wishes wishes = {.moments = {request->at, request->since}};
    struct summary *summary = summary_of_file(request->path, request->reading, &wishes, error);
    if (!summary) {
        return false;
    }
    const bool printed = print_page(summary, request, stdout, error);
    summary_of_file_free(summary);
    return printed;
}

int heap_command(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    struct request request = {.show = NOT_GIVEN, .grouping = NOT_GIVEN};
    if (!parse(&request, count, arguments, &error)) {
        return status_after(error);
    }
    return print_file(&request, &error) ? STATUS_FINE : complain(error);
}
