/* A runtime without the eventlog exits when it is asked for one. So here only the program itself is
   asked, and in a way that no child inherits. That serves a static or stripped program too, which
   the preloaded library, in src/hosts/runtimes/, does not. */
#include "cli/run_ghc.h"

#include "cli/run_ghc_program.h"

#include <stdio.h>
#include <string.h>

/* What the user has asked of the runtime already. */
struct wishes {
    bool log;
    const char *path; /* or NULL */
};

static void note_option(struct wishes *wishes, const char *option) {
    wishes->log |= g_str_has_prefix(option, "-l");
    if (g_str_has_prefix(option, "-ol") && option[3]) {
        wishes->path = option + 3;
    }
}

static struct wishes wishes_of(char **settings, char **arguments) {
    struct wishes wishes = {0};
    for (; *settings; settings++) {
        note_option(&wishes, *settings);
    }
    bool for_runtime = false;
    for (arguments++;
         *arguments && !g_str_equal(*arguments, "--") && !g_str_equal(*arguments, "--RTS");
         arguments++) {
        if (g_str_equal(*arguments, "+RTS") || g_str_equal(*arguments, "-RTS")) {
            for_runtime = **arguments == '+';
        } else if (for_runtime) {
            note_option(&wishes, *arguments);
        }
    }
    return wishes;
}

/* The reader knows these arguments by the run's own path, so that is there even if the user's
   follows and overrides it. */
static void add_arguments(struct foreign_run *run, const char *path_option) {
    g_autofree char *own_option = g_strconcat("-ol", run->stem, ".eventlog", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    char **old = *run->arguments;
    g_strv_builder_add_many(builder, old[0], "+RTS", "-l", own_option, NULL);
    if (!g_str_equal(path_option, own_option)) {
        g_strv_builder_add(builder, path_option);
    }
    g_strv_builder_add(builder, "-RTS");
    g_strv_builder_addv(builder, (const char **)old + 1);
    *run->arguments = g_strv_builder_end(builder);
    g_strfreev(old);
}

static void decline(const struct foreign_run *run, const char *reason) {
    fprintf(stderr, "tickmark: the eventlog of %s stays off: %s\n", run->program, reason);
}

void *run_ghc_prepare(struct foreign_run *run) {
    const struct ghc_program program = ghc_program_inspect(run->program);
    g_autofree char *linked = program.linked_options;
    const char *setting = g_environ_getenv(*run->environment, "GHCRTS");
    setting = setting ? setting : "";
    /* In the order in which the runtime reads them. */
    g_autofree char *standing = g_strconcat(linked ? linked : "", " ", setting, NULL);
    g_auto(GStrv) settings = g_strsplit_set(standing, " \t\n", 0);
    const struct wishes wishes = wishes_of(settings, *run->arguments);
    g_autofree char *name = g_path_get_basename(run->program);
    g_autofree char *usual_path = g_strconcat(name, ".eventlog", NULL);
    g_autofree char *path_option = g_strconcat("-ol", wishes.path ? wishes.path : run->stem,
                                               wishes.path ? "" : ".eventlog", NULL);
    if (wishes.path || (wishes.log && program.has_eventlog)) {
        foreign_run_adopt(run, wishes.path ? wishes.path : usual_path);
    }
    if (linked && program.is_stripped) {
        fprintf(stderr,
                "tickmark: %s seems to be linked with '%s', so no options are added; if it writes "
                "no eventlog, give it +RTS -l\n",
                run->program, linked);
    }
    if (wishes.log || !program.has_eventlog) {
        return NULL;
    }
    if (program.options == GHC_OPTIONS_ANYWHERE) {
        add_arguments(run, path_option);
    } else if (program.options == GHC_OPTIONS_NOWHERE) {
        decline(run, "it takes no runtime options; link it with -rtsopts");
    } else if (program.may_start_others || strpbrk(path_option, " \t\n'\"")) {
        /* The preloaded library asks the rest. */
        if (program.is_stripped || program.is_static || wishes.path) {
            decline(run, "GHCRTS is not safe here; give it +RTS -l, or set GHCRTS=-l yourself");
        }
    } else {
        if (program.is_stripped) {
            fprintf(stderr,
                    "tickmark: %s is stripped, so GHCRTS asks for its eventlog; if it ignores "
                    "that, link it with -rtsopts\n",
                    run->program);
        }
        g_autofree char *both = g_strconcat(setting, *setting ? " " : "", "-l ", path_option, NULL);
        *run->environment = g_environ_setenv(*run->environment, "GHCRTS", both, TRUE);
    }
    return NULL;
}
