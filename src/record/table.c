/* A trie over the key's hash. It never moves an entry, which is why readers need no lock. */
#include "record/table.h"

#include "format/checksum.h"
#include "record/arena.h"
#include "record/state.h"

#include <string.h>

void *tmk_table_find(const struct table *table, struct slice key) {
    struct entry *entry = LOAD(table->root);
    for (uint64_t hash = tmk_checksum(key.bytes, key.length); entry; hash <<= 2) {
        if (entry->key.length == key.length && !memcmp(entry->key.bytes, key.bytes, key.length)) {
            break;
        }
        entry = LOAD(entry->children[hash >> 62]);
    }
    return entry;
}

void *tmk_table_prepare(size_t bytes, struct slice key) {
    struct entry *entry = tmk_allocate(bytes + key.length);
    if (entry) {
        entry->key =
            (struct slice){memcpy((char *)entry + bytes, key.bytes, key.length), key.length};
    }
    return entry;
}

void tmk_table_add(struct table *table, struct entry *entry) {
    entry->older = table->newest;
    STORE(table->newest, entry);
    struct entry **place = &table->root;
    for (uint64_t hash = tmk_checksum(entry->key.bytes, entry->key.length); *place; hash <<= 2) {
        place = &(*place)->children[hash >> 62];
    }
    STORE(*place, entry);
}
