/* tickmark run: records a program. */
#include "cli/run.h"
#include "base/error.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/run_adapters.h"
#include "cli/run_conclusion.h"
#include "cli/run_foreign.h"
#include "cli/run_preload.h"
#include "cli/run_process.h"
#include "cli/top/viewer.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_OUTPUT "tickmark.tmk"
#define SAMPLE_LIMIT (32 << 20)

static const char usage[] =
    "Usage: tickmark run [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "\n"
    "Records a program that embeds libtickmark, uses the Boehm collector, or has the telemetry\n"
    "of MPS, OCaml or GHC built in. Then summarises the trace on stderr.\n"
    "Exits as the program did.\n"
    "\n"
    "Options:\n"
    "  -o, --output FILE   where the trace goes (default " DEFAULT_OUTPUT ");\n"
    "                      other processes of the run write FILE.PID.N\n"
    "  --heap              profile the heap of an unmodified program\n"
    "  --sample BYTES      the same, estimated from one allocation in every BYTES, such as 512K\n"
    "  --adapter NAME      use this one of boehm, lua and malloc, whether or not it fits\n"
    "  --top               watch the program meanwhile, as `tickmark top` does\n"
    "  --tick-rate RATE    ticks a second, such as 2.4GHz, for the summary of an MPS trace\n"
    "  -h, --help          show this help\n"
    "\n"
    "Examples:\n"
    "  tickmark run -o gc.tmk -- guile script.scm\n"
    "  tickmark run --heap --top -- ./server\n"
    "  tickmark run --sample 512K -- python3 job.py\n";

/* The library refuses these too, but other runtimes write their own files. */
static bool leads_through_planted_link(const char *directory) {
    g_autofree char *path = g_strdup(directory);
    bool planted = false;
    for (bool is_top = false; !is_top && !planted;) {
        char *parent = g_path_get_dirname(path);
        struct stat link;
        struct stat holder;
        planted = lstat(path, &link) == 0 && S_ISLNK(link.st_mode) && link.st_uid != 0 &&
                  link.st_uid != geteuid() && stat(parent, &holder) == 0 &&
                  link.st_uid != holder.st_uid;
        is_top = g_str_equal(parent, path);
        g_free(path);
        path = parent;
    }
    return planted;
}

/* A recorder that finds this out can only warn, when the program is already under way. */
static bool check_output(const char *path, GError **error) {
    struct stat file;
    g_autofree char *directory = g_path_get_dirname(path);
    if (leads_through_planted_link(directory))
        return fail(error, "cannot record to %s: it leads through another user's link", path);
    bool exists = lstat(path, &file) == 0;
    if (exists && S_ISLNK(file.st_mode))
        return fail(error, "cannot record to %s: it is a symbolic link", path);
    if (exists && !S_ISREG(file.st_mode))
        return fail(error, "cannot record to %s: it is not a regular file", path);
    if ((!exists && errno != ENOENT) || access(directory, W_OK | X_OK) != 0)
        return fail(error, "cannot record to %s: %s", path, g_strerror(errno));
    return true;
}

static uint64_t new_run_id(void) { return (uint64_t)g_random_int() << 31 ^ (g_random_int() | 1); }

static char **recording_environment(const struct run *run) {
    /* Absolute, because the program may change its directory. */
    g_autofree char *directory = g_get_current_dir();
    g_autoptr(GString) pattern = g_string_new(run->output);
    if (!g_path_is_absolute(run->output))
        g_string_printf(pattern, "%s/%s", directory, run->output);
    g_string_replace(pattern, "%", "%%", 0);

    g_autofree char *id = g_strdup_printf("%" PRIu64, run->id);
    char **environment = g_environ_setenv(g_get_environ(), "TICKMARK_OUTPUT", pattern->str, TRUE);
    g_autofree char *sample = g_strdup_printf("%" PRIu64, run->sample_bytes);
    environment = run->sample_bytes ? g_environ_setenv(environment, "TICKMARK_SAMPLE", sample, TRUE)
                                    : g_environ_unsetenv(environment, "TICKMARK_SAMPLE");
    return g_environ_setenv(environment, "TICKMARK_RUN", id, TRUE);
}

/* The recording matters more than the view, so it goes ahead without one. */
static struct viewer *start_viewer(const struct run *run) {
    g_autoptr(GError) error = NULL;
    const struct watch_request request = {
        .path = run->output, .run = run->id, .interval_ms = USUAL_INTERVAL_MS};
    struct viewer *viewer = viewer_start(&request, &error);
    if (!viewer)
        fprintf(stderr,
                "tickmark: --top is off, as %s. Use `tickmark top %s` in another terminal.\n",
                error->message, run->output);
    return viewer;
}

static int record(const struct run *run) {
    g_autoptr(GError) error = NULL;
    if (!check_output(run->output, &error)) {
        say(error->message);
        return STATUS_UNUSABLE;
    }

    /* A program that embeds the library needs no adapter, so an obstacle matters only later. */
    g_autoptr(GError) obstacle = NULL;
    g_auto(GStrv) environment = recording_environment(run);
    preload_adapter(&environment, run->adapter->library, run->program[0], &obstacle);
    if (run->adapter->profiles_heap && obstacle)
        fprintf(stderr, "tickmark: the heap will not be profiled: %s\n", obstacle->message);
    else if (run->adapter->profiles_heap)
        fprintf(stderr, "tickmark: profiling %s, with the %s adapter\n", run->adapter->subject,
                run->adapter->name);

    struct viewer *viewer = run->top ? start_viewer(run) : NULL;
    struct process process = {.before_stop = viewer ? viewer_step_aside : NULL, .context = viewer};
    g_auto(GStrv) arguments = g_strdupv(run->program);
    /* A runtime's own telemetry would be part of the heap that is measured. */
    struct foreign_run *foreign =
        run->adapter->profiles_heap
            ? NULL
            : foreign_run_start(run->output, run->id, run->program[0], &environment, &arguments);
    const bool ran = process_run(&process, arguments, environment, &error);
    if (viewer)
        viewer_finish(viewer);
    g_autoptr(GPtrArray) foreign_files = foreign ? foreign_run_finish(foreign) : g_ptr_array_new();
    if (ran)
        run_conclude(run, process.pid, foreign_files, obstacle);
    else
        say(error->message);
    return process_mirror_end(&process);
}

static int misuse(const char *problem, const char *word) {
    fprintf(stderr, "tickmark: %s%s; see `tickmark run --help`\n", problem, word);
    return STATUS_UNUSABLE;
}

/* Returns 0 unless `text` is a number, with K or M or neither, within the limit. */
static uint64_t read_sample_bytes(const char *text) {
    char *unit = NULL;
    const uint64_t count = g_ascii_isdigit(*text) ? g_ascii_strtoull(text, &unit, 10) : 0;
    if (!count || (*unit && (unit[1] || !strchr("KkMm", *unit))))
        return 0;
    const unsigned shift = !*unit ? 0 : g_ascii_toupper(*unit) == 'K' ? 10 : 20;
    return count <= (uint64_t)SAMPLE_LIMIT >> shift ? count << shift : 0;
}

int run_command(int count, char **arguments) {
    enum { OPTION_HEAP = 256, OPTION_SAMPLE, OPTION_ADAPTER, OPTION_TOP, OPTION_TICK_RATE };
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"heap", no_argument, NULL, OPTION_HEAP},
        {"sample", required_argument, NULL, OPTION_SAMPLE},
        {"adapter", required_argument, NULL, OPTION_ADAPTER},
        {"top", no_argument, NULL, OPTION_TOP},
        {"tick-rate", required_argument, NULL, OPTION_TICK_RATE},
        {"help", no_argument, NULL, 'h'},
        {0}};
    const char *adapter = NULL;
    bool heap = false;
    g_autoptr(GError) error = NULL;
    struct run run = {.output = DEFAULT_OUTPUT, .id = new_run_id()};

    /* The plus leaves the program's own options alone, even without "--". */
    for (int option; (option = getopt_long(count, arguments, "+:o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'o':
            run.output = optarg;
            break;
        case OPTION_HEAP:
            heap = true;
            break;
        case OPTION_SAMPLE:
            heap = true;
            run.sample_bytes = read_sample_bytes(optarg);
            if (!run.sample_bytes)
                return misuse("--sample needs from 1 to 32M bytes, such as 512K, not ", optarg);
            break;
        case OPTION_ADAPTER:
            adapter = optarg;
            break;
        case OPTION_TOP:
            run.top = true;
            break;
        case OPTION_TICK_RATE:
            if (!arguments_tick_rate(optarg, &run.tick_rate, &error))
                return complain(error);
            break;
        case 'h':
            fputs(usage, stdout);
            return STATUS_FINE;
        case ':':
            return misuse("a value must follow ", arguments[optind - 1]);
        default:
            return misuse("unknown option ", optopt && optopt < OPTION_HEAP
                                                 ? (char[]){'-', (char)optopt, 0}
                                                 : arguments[optind - 1]);
        }
    }
    if (!*run.output || g_str_equal(run.output, "-"))
        return misuse("the trace needs the name of a file", "");
    if (optind == count)
        return misuse("name a program to run", "");
    run.program = arguments + optind;
    run.adapter = adapter_choose(adapter, heap, run.program[0], &error);
    if (!run.adapter)
        return misuse(error->message, "");
    if (run.sample_bytes && !run.adapter->samples)
        return misuse("--sample needs --adapter malloc, not ", run.adapter->name);
    return record(&run);
}
