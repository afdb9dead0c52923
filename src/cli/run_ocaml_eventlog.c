/* Only OCaml 4's instrumented runtime heeds these settings. It writes PREFIX.PID.eventlog. */
#include "cli/run_ocaml.h"

#include "cli/pid_files.h"

void *run_eventlog_prepare(struct foreign_run *run) {
    char ***environment = run->environment;
    *environment = g_environ_setenv(*environment, "OCAML_EVENTLOG_ENABLED", "1", FALSE);
    const char *chosen = g_environ_getenv(*environment, "OCAML_EVENTLOG_PREFIX");
    if (!chosen) {
        *environment = g_environ_setenv(*environment, "OCAML_EVENTLOG_PREFIX", run->stem, TRUE);
        return NULL;
    }
    g_autofree char *start = g_strconcat(chosen, ".", NULL);
    g_autofree char *folder = g_path_get_dirname(start);
    g_autofree char *prefix = g_path_get_basename(start);
    struct pid_files *files = g_new(struct pid_files, 1);
    pid_files_init(files, folder, prefix, ".eventlog");
    return files;
}

void run_eventlog_finish(struct foreign_run *run, void *state) {
    g_autoptr(GPtrArray) paths = pid_files_list(state);
    for (guint index = 0; index < paths->len; index++) {
        foreign_run_adopt_new(run, paths->pdata[index]);
    }
    pid_files_clear(state);
    g_free(state);
}
