#include "cli/run_conclusion.h"

#include "cli/heap.h"
#include "cli/run_traces.h"
#include "cli/summarise.h"
#include "present/findings/findings.h"
#include "present/report/report.h"
#include "read/symbols/append.h"

#include <inttypes.h>
#include <unistd.h>

#define FULL_SUMMARY_LIMIT 4

static void explain_silence(const struct run *run, const GError *obstacle) {
    if (obstacle)
        fprintf(stderr, "tickmark: nothing was recorded: %s\n", obstacle->message);
    else
        fprintf(stderr, "tickmark: nothing was recorded: neither %s nor a child of it wrote %s\n",
                run->program[0], run->output);
    if (run->adapter->profiles_heap)
        fputs("  - A heap profile needs a dynamically linked program that is not setuid.\n",
              stderr);
    else
        fputs(
            "  - Boehm GC: the program must use a shared libgc, 8.0 or later; see `ldd PROGRAM`.\n"
            "  - MPS, OCaml 4 and GHC: the program must be built with its runtime's telemetry.\n"
            "  - Other runtimes: link with libtickmark, and call tmk_start(NULL).\n"
            "  - To profile malloc, use `tickmark run --heap`.\n"
            "  - If the program gives tmk_start a path of its own, use `tickmark report PATH`.\n",
            stderr);
    fputs("  - If a wrapper clears the environment or changes user, put `tickmark run` inside it.\n"
          "  - If the program goes into the background, keep it in the foreground.\n",
          stderr);
    if (access(run->output, F_OK) == 0)
        fprintf(stderr, "tickmark: %s is not a trace of this run\n", run->output);
}

/* The heap of a collector is a part of its report. */
static void print_summary(const struct summary *summary, FILE *out) {
    if (summary->trace->profile.follows_blocks && !summary->collections.count) {
        heap_print_overview(summary, out);
        print_findings(&summary->findings, out);
    } else {
        report_print_text(summary, out);
    }
}

static void summarise_one(const struct run *run, const struct run_trace *trace) {
    g_autoptr(GError) error = NULL;
    fputc('\n', stderr);
    const struct read_options options = {.tick_rate = run->tick_rate};
    if (!summarise_file(trace->path, options, print_summary, stderr, &error))
        say(error->message);
}

/* The main trace comes last, where it stays on the screen. */
static void summarise_all(const struct run *run, const GArray *traces) {
    const struct run_trace *all = &g_array_index(traces, struct run_trace, 0);
    for (guint i = MIN(traces->len, FULL_SUMMARY_LIMIT); i-- > 0;)
        summarise_one(run, &all[i]);

    fputc('\n', stderr);
    for (guint i = 1; i < traces->len; i++) {
        fprintf(stderr, "tickmark: also recorded %s (", all[i].path);
        if (all[i].allocated_bytes)
            fprintf(stderr, "bytes allocated: %" PRIu64 ")\n", all[i].allocated_bytes);
        else
            fprintf(stderr, "records: %" PRIu64 ", collections: %" PRIu64 ")\n", all[i].records,
                    all[i].collections);
    }
    fprintf(stderr, "tickmark: the %s is in %s\n", traces->len > 1 ? "main trace" : "trace",
            all[0].path);
}

static void store_symbols(const GArray *traces) {
    g_autoptr(GHashTable) cache = symbols_cache_new();
    for (guint i = 0; i < traces->len; i++) {
        g_autoptr(GError) error = NULL;
        if (!symbols_append(g_array_index(traces, struct run_trace, i).path, cache, &error))
            say(error->message);
    }
}

void run_conclude(const struct run *run, pid_t pid, const GPtrArray *foreign_files,
                  const GError *obstacle) {
    /* Every process has a heap, even a wrapper script. */
    g_autoptr(GArray) traces =
        run_traces_find(run->output, run->id, run->adapter->profiles_heap ? 0 : (uint64_t)pid);
    if (traces->len == 0 && foreign_files->len == 0) {
        explain_silence(run, obstacle);
        return;
    }
    g_autoptr(GError) error = NULL;
    if (traces->len && !run_traces_promote(traces, run->output, &error))
        say(error->message);
    store_symbols(traces);
    g_clear_error(&error);
    if (!run_traces_add(traces, foreign_files, run->output, (uint64_t)pid, &error))
        say(error->message);
    summarise_all(run, traces);
}
