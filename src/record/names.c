#include "record/names.h"

#include "record/definitions.h"
#include "record/records.h"
#include "record/sites.h"
#include "record/table.h"
#include "record/threads.h"

/* In `strings` the key is the text; in `labels` it is the address. */
struct name {
    struct entry entry;
    tmk_string string;
    uint32_t warned_session; /* the last in which the text was a warning */
    uint32_t subject;        /* of that warning */
};

static struct table strings;
static struct table labels;
static tmk_string strings_made;

static void announce_string(const struct name *name) {
    const struct slice text = name->entry.key;
    const uint64_t word = string_word(text.bytes, text.length);
    const uint32_t header = record_header(RECORD_STRING, VARIANT_UNTIMED, 2);
    tmk_define(&(struct draft){header_with_tail(header, (uint32_t)word),
                               (uint64_t[]){name->string, word},
                               (const char *[]){NULL, text.bytes}});
}

static void announce_label(const struct name *label) {
    uint64_t fields[] = {tmk_thread_identity(), 0, label->string};
    memcpy(&fields[1], label->entry.key.bytes, sizeof fields[1]);
    tmk_define(&(struct draft){record_header(RECORD_LABEL, VARIANT_TIMED, 3), fields, NULL});
}

static void announce_warning(const struct name *name) {
    if (name->warned_session == tmk_session.number) {
        tmk_define(&(struct draft){record_header(RECORD_WARNING, VARIANT_UNTIMED, 1),
                                   &(uint64_t){(uint64_t)name->subject << 32 | name->string},
                                   NULL});
    }
}

static void announce_thread(void) {
    if (tmk_session.opened) {
        tmk_self.named_generation = tmk_session.generation;
        tmk_define(&(struct draft){record_header(RECORD_THREAD_NAME, VARIANT_TIMED, 2),
                                   (uint64_t[]){tmk_thread_identity(), tmk_self.name}, NULL});
    }
}

void tmk_names_announce_thread(void) {
    if (tmk_self.name && tmk_self.named_generation != tmk_session.generation) {
        announce_thread();
    }
}

void tmk_names_announce(void) {
    for (const struct entry *entry = strings.newest; entry; entry = entry->older) {
        announce_string((const struct name *)entry);
        announce_warning((const struct name *)entry);
    }
    for (const struct entry *entry = labels.newest; entry; entry = entry->older) {
        if (((const struct name *)entry)->string) {
            announce_label((const struct name *)entry);
        }
    }
}

struct slice tmk_string_text(uint64_t string) {
    const struct entry *entry = string ? LOAD(strings.newest) : NULL;
    while (entry && ((const struct name *)entry)->string != string) {
        entry = entry->older;
    }
    return entry ? entry->key : (struct slice){0};
}

static struct slice key_of(const uint64_t *address) {
    return (struct slice){(const char *)address, sizeof *address};
}

tmk_string tmk_label_of(uint64_t address) {
    const struct name *label = tmk_table_find(&labels, key_of(&address));
    return label ? LOAD(label->string) : 0;
}

static struct name *intern(const char *text) {
    if (!text) {
        return NULL;
    }
    const struct slice key = {text, strnlen(text, TMK_STRING_LIMIT + 1)};
    struct name *name = tmk_table_find(&strings, key);
    struct section section;
    if (!name && tmk_enter(&section)) {
        name = tmk_table_find(&strings, key);
        if (!name && strings_made < UINT32_MAX && (name = tmk_table_prepare(sizeof *name, key))) {
            name->string = ++strings_made;
            announce_string(name);
            tmk_table_add(&strings, &name->entry);
        }
        tmk_finish(&section);
    }
    return name;
}

tmk_string tmk_intern(const char *text) {
    const struct name *name = intern(text);
    return name ? name->string : 0;
}

_Static_assert((int)TMK_ABOUT_NO_FIGURE_ == WARNING_OF_NOTHING &&
                   (int)TMK_ABOUT_PAUSES_ == WARNING_OF_PAUSES &&

                   (int)TMK_ABOUT_CALLS_ == WARNING_OF_CALLS,
               "a subject goes into the file as it is");

void tmk_warning(const char *sentence) { tmk_warning_about_(TMK_ABOUT_ALL_, sentence); }

void tmk_warning_about_(enum tmk_subject_ subject, const char *sentence) {
    struct name *name = LOAD(tmk_session.running) ? intern(sentence) : NULL;
    struct section section;
    if (!name || LOAD(name->warned_session) == LOAD(tmk_session.number) || !tmk_enter(&section)) {
        return;
    }
    if (name->warned_session != tmk_session.number) {
        STORE(name->warned_session, tmk_session.number);
        name->subject = subject;
        announce_warning(name);
    }
    tmk_finish(&section);
}

void tmk_label(const void *address, const char *text) {
    const tmk_string string = tmk_intern(text);
    const uint64_t word = (uintptr_t)address;
    struct section section;
    if (tmk_label_of(word) == string || !tmk_enter(&section)) {
        return;
    }
    struct name *label = tmk_table_find(&labels, key_of(&word));
    if (!label && (label = tmk_table_prepare(sizeof *label, key_of(&word)))) {
        tmk_table_add(&labels, &label->entry);
    }
    if (label) {
        STORE(label->string, string);
        announce_label(label);
        tmk_record_the_time();
    }
    tmk_finish(&section);
}

void tmk_thread_name(const char *text) {
    const tmk_string name = tmk_intern(text);
    struct section section;
    if (tmk_enter(&section)) {
        tmk_self.name = name;
        if (tmk_self.slot) {
            STORE(tmk_self.slot->name, name);
        }
        announce_thread();
        tmk_finish(&section);
    }
}

void tmk_mark(const char *text) {
    const uint32_t header = LOAD(tmk_own_sites[SITE_MARK].state);
    if (header) {
        tmk_emit_with_strings_(header, &(struct tmk_value_){TMK_UNCOUNTED_, text});
    }
}
