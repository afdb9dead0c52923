/* Folded stacks, as flame graph tools read them. */
#include "analyse/stacks.h"
#include "present/escape.h"
#include "present/export/profiles.h"

#include <inttypes.h>

/* The format has no escapes. Its readers also take a number at the end of a stack for a second
   weight, and a line that starts with # for a comment, so such a name gets quotes. */
static char *frame_text(const struct place_name *name) {
    g_autofree char *text = place_name_text(name);
    g_autofree char *safe = g_strstrip(g_strdelimit(escape_string(text, ESCAPE_BARE), ";", ':'));
    const char *space = strrchr(safe, ' ');
    const bool ends_in_number = space && !space[1 + strspn(space + 1, G_CSET_DIGITS ".")];
    return ends_in_number || *safe == '#' || !*safe ? g_strdup_printf("'%s'", safe)
                                                    : g_steal_pointer(&safe);
}

void folded_write(const struct heap *heap, enum weighing weighing, FILE *out) {
    const bool calls = weighing_is_of_calls(weighing);
    const struct stack_plan plan = {.grouping =
                                        calls || heap->profile->has_points ? BY_FUNCTION : BY_TYPE,
                                    .whole_paths = true,
                                    .calls = calls};
    struct place_names names;
    place_names_init(&names, heap->profile);
    g_autoptr(GArray) loads = weighing_loads(heap, weighing);
    g_autoptr(GArray) tree = stacks_build(&names, loads, plan);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint index = 0; index < names.all->len; index++) {
        g_ptr_array_add(texts, frame_text(names.all->pdata[index]));
    }
    const struct stack_frame *frames = &g_array_index(tree, struct stack_frame, 0);
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (guint index = 1; index < tree->len && !ferror(out); index++) {
        if (!frames[index].self.first) {
            continue;
        }
        for (uint32_t frame = index; frame; frame = frames[frame].parent) {
            g_ptr_array_add(path, texts->pdata[frames[frame].name]);
        }
        while (path->len) {
            fputs_unlocked(g_ptr_array_steal_index_fast(path, path->len - 1), out);
            putc_unlocked(path->len ? ';' : ' ', out);
        }
        fprintf(out, "%" PRId64 "\n", frames[index].self.first);
    }
    place_names_clear(&names);
}
