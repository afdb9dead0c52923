/* Turns Spacetime's call graph, its "trie", into the profile's tree and sites. */
#pragma once

#include "read/ocaml/spacetime_code.h"

/* The site of the blocks that carry this annotation, added if it is new. `sites` is a numbering. */
uint32_t spacetime_site(struct profile *profile, GHashTable *sites, uint64_t annotation);

/* Returns how many nodes did not fit their function's shape. */
uint64_t spacetime_trie_add(struct marshal *trie, struct spacetime_code *code, GHashTable *sites);
