#include "cli/top/choice.h"

#include "read/follow.h"

void choice_init(struct choice *choice, const char *path, uint64_t run) {
    *choice = (struct choice){path, run, NULL,
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void choice_clear(struct choice *choice) {
    g_free(choice->chosen);
    g_hash_table_unref(choice->finished);
}

/* 0 unless it is a running trace of the run. The chosen one counts double, so that two equals do
   not take turns. */
static uint64_t claim_of(struct choice *choice, const char *path) {
    struct follow_peek peek;
    if (g_hash_table_contains(choice->finished, path) || !follow_peek(path, &peek)) {
        return 0;
    }
    if (peek.run == choice->run && peek.running) {
        return (peek.processor_ticks + 1) << !g_strcmp0(path, choice->chosen);
    }
    if (!g_str_equal(path, choice->path)) {
        g_hash_table_add(choice->finished, g_strdup(path));
    }
    return 0;
}

bool choice_changes(struct choice *choice) {
    g_autofree char *best = g_strdup(choice->path);
    uint64_t best_claim = claim_of(choice, best);
    g_autofree char *parent = g_path_get_dirname(choice->path);
    g_autofree char *name = g_path_get_basename(choice->path);
    g_autoptr(GDir) directory = g_dir_open(parent, 0, NULL);
    for (const char *entry = NULL; directory && (entry = g_dir_read_name(directory));) {
        const char *suffix = g_str_has_prefix(entry, name) ? entry + strlen(name) : "";
        if (*suffix != '.' || suffix[strspn(suffix, ".0123456789")]) {
            continue;
        }
        g_autofree char *path = g_strconcat(choice->path, suffix, NULL);
        const uint64_t claim = claim_of(choice, path);
        if (claim > best_claim) {
            best_claim = claim;
            g_free(best);
            best = g_steal_pointer(&path);
        }
    }
    if (!best_claim || !g_strcmp0(best, choice->chosen)) {
        return false;
    }
    g_free(choice->chosen);
    choice->chosen = g_steal_pointer(&best);
    return true;
}
