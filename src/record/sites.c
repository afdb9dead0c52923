#include "record/sites.h"

#include "record/arena.h"
#include "record/clock.h"
#include "record/definitions.h"
#include "record/records.h"
#include "record/threads.h"
#include "record/tree/trees.h"
#include "record/types.h"

struct kind {
    struct entry entry;
    bool on;
};

/* What a site's declaration comes to, kept because pausing must be quick. */
struct resolved_site {
    struct type *type;
    struct kind *kind;
};

struct module {
    struct module *older;
    struct tmk_site_ *sites; /* NULL once it is unloaded, and free for another */
    size_t count;
    size_t capacity;
    struct resolved_site *resolved;
};

struct tmk_site_ tmk_own_sites[OWN_SITE_COUNT] = {
    [SITE_COLLECTION] = {0, "collection\tcollection\tcollection\treason str\tgeneration u64\t"
                            "heap_bytes bytes\tlive_bytes bytes\tallocated_bytes bytes\t"
                            "copied_bytes bytes\tpromoted_bytes bytes\nA finished collection"},
    [SITE_MARK] = {0, "mark\tmark\tmark\ttext str\nA moment in the application"},
};

static struct resolved_site own_resolved[OWN_SITE_COUNT];
static struct module own_module = {NULL, tmk_own_sites, OWN_SITE_COUNT, 0, own_resolved};
static struct module *modules = &own_module;

static struct table kinds;
static bool other_kinds_on;

static struct slice slice_of(const char *text) { return (struct slice){text, strlen(text)}; }

static struct kind *kind_named(struct slice name) {
    struct kind *kind = tmk_table_find(&kinds, name);
    if (!kind && (kind = tmk_table_prepare(sizeof *kind, name))) {
        kind->on = other_kinds_on;
        tmk_table_add(&kinds, &kind->entry);
    }
    return kind;
}

static void set_kind(struct slice name, bool on) {
    if (tmk_slice_is(name, "all")) {
        STORE(other_kinds_on, on);
        for (struct entry *entry = kinds.newest; entry; entry = entry->older) {
            STORE(((struct kind *)entry)->on, on);
        }
        return;
    }
    struct kind *kind = kind_named(name);
    if (kind) {
        STORE(kind->on, on);
    }
}

bool tmk_kind_is_set(const char *name) {
    if (!name) {
        return false;
    }
    const struct kind *kind = tmk_table_find(&kinds, slice_of(name));
    bool on = kind ? LOAD(kind->on) : LOAD(other_kinds_on);
    if (strcmp(name, "all") == 0) {
        for (const struct entry *entry = LOAD(kinds.newest); entry; entry = entry->older) {
            on &= LOAD(((const struct kind *)entry)->on);
        }
    }
    return on;
}

/* A list that begins by taking a kind away starts from all. */
void tmk_kinds_choose(const char *list) {
    struct slice rest = slice_of(list);
    set_kind(slice_of("all"), list[strspn(list, " ")] == '-');
    while (rest.length) {
        const struct slice item = tmk_slice_take(&rest, ',');
        const size_t minus = item.length && item.bytes[0] == '-';
        set_kind((struct slice){item.bytes + minus, item.length - minus}, !minus);
    }
}

static uint32_t state_of(const struct tmk_site_ *site, struct resolved_site *resolved) {
    if (!tmk_session.running || !site->declaration) {
        return 0;
    }
    if (!resolved->kind) {
        resolved->type = tmk_type_declared(site->declaration);
        STORE(resolved->kind, resolved->type ? kind_named(resolved->type->declaration.kind) : NULL);
    }
    if (!resolved->kind) {
        return 0;
    }
    if (!resolved->kind->on) {
        tmk_type_note_off(resolved->type);
    }
    if (!resolved->kind->on || tmk_session.paused) {
        return 0;
    }
    return resolved->type->follows_tree ? tmk_tree_switches.epoch : resolved->type->state;
}

static void update_module(const struct module *module) {
    for (size_t index = 0; module->sites && index < module->count; index++) {
        struct tmk_site_ *site = &module->sites[index];
        const uint32_t state = state_of(site, &module->resolved[index]);
        if (site->state != state) {
            STORE(site->state, state);
        }
    }
}

void tmk_sites_update(void) {
    const bool recording = tmk_session.running && !tmk_session.paused;
    tmk_trees_switch(recording && tmk_kind_is_set("call"), recording && tmk_kind_is_set("heap"));
    for (const struct module *module = modules; module; module = module->older) {
        update_module(module);
    }
}

uint64_t tmk_sites_process_flags(void) {
    return (tmk_session.paused ? PROCESS_PAUSED : 0) |
           (tmk_kind_is_set("phase") ? 0 : PROCESS_PHASES_OFF);
}

static struct module *module_at(const struct tmk_site_ *first, size_t capacity) {
    struct module *module = modules;
    while (module && (module->sites != first || module->capacity < capacity)) {
        module = module->older;
    }
    return module;
}

static struct module *vacant_module(size_t count) {
    struct module *module = module_at(NULL, count);
    if (module) {
        memset(module->resolved, 0, count * sizeof *module->resolved);
    } else if ((module = tmk_allocate(sizeof *module + count * sizeof *module->resolved))) {
        *module = (struct module){modules, NULL, 0, count, (struct resolved_site *)(module + 1)};
        STORE(modules, module);
    }
    return module;
}

void tmk_module_add_(struct tmk_site_ *first, struct tmk_site_ *end) {
    struct section section;
    if (first == end || !tmk_enter(&section)) {
        return;
    }
    struct module *module = module_at(first, 0) ? NULL : vacant_module((size_t)(end - first));
    if (module) {
        module->count = (size_t)(end - first);
        STORE(module->sites, first);
        update_module(module);
    }
    tmk_finish(&section);
}

/* Its sites stay as they are: at exit, other threads may go on emitting until the trace closes. */
void tmk_module_remove_(struct tmk_site_ *first) {
    struct section section;
    if (first && tmk_enter(&section)) {
        struct module *module = module_at(first, 0);
        if (module) {
            module->sites = NULL;
        }
        tmk_leave(&section);
    }
}

static void record_switch(uint64_t flags) {
    if (!tmk_session.opened) {
        tmk_session.start = tmk_clock_pair(); /* the trace will say that it began in this state */
        return;
    }
    const uint64_t fields[] = {tmk_thread_identity(), !(flags & PROCESS_PAUSED), !flags};
    tmk_define(&(struct draft){record_header(RECORD_RECORDING, VARIANT_TIMED, 3), fields, NULL});
    tmk_record_the_time();
}

/* Switches `kind`, or all recording if that is NULL. */
static void switch_site(bool on, const char *kind) {
    struct section section;
    if (!tmk_enter(&section)) {
        return;
    }
    const uint64_t flags_before = tmk_sites_process_flags();
    if (kind) {
        set_kind(slice_of(kind), on);
    } else {
        tmk_session.paused = !on;
    }
    const uint64_t flags = tmk_sites_process_flags();
    if (tmk_session.running && flags != flags_before) {
        record_switch(flags);
    }
    tmk_sites_update();
    tmk_finish(&section);
}

void tmk_pause(void) { switch_site(false, NULL); }

void tmk_resume(void) { switch_site(true, NULL); }

void tmk_kind_set(const char *kind) {
    if (kind) {
        switch_site(true, kind);
    }
}

void tmk_kind_clear(const char *kind) {
    if (kind) {
        switch_site(false, kind);
    }
}
