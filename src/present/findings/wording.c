#include "present/findings/wording.h"

#include "model/record.h"
#include "present/text.h"

#include <inttypes.h>

G_GNUC_PRINTF(2, 3) static void say(struct wording *wording, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(wording->evidence, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void say_cost(struct wording *wording, const struct cost *cost, const char *subject) {
    say(wording, "%s took %s of the %s of pauses. The collector's share of the time is %s.",
        subject, units_duration(cost->pause_ns).text, units_duration(cost->all_pauses_ns).text,
        units_percent(cost->collector_share).text);
}

static void say_culprits(struct wording *wording, const struct finding *finding, const char *lead,
                         struct quantity (*unit)(uint64_t)) {
    if (!finding->culprit_count) {
        return;
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (uint32_t index = 0; index < finding->culprit_count; index++) {
        const struct culprit *culprit = &finding->culprits[index];
        g_string_append_printf(list, "%s%s from %s", index ? ", " : "", unit(culprit->amount).text,
                               culprit->name);
        if (culprit->function) {
            g_string_append_printf(list, " (%s)", culprit->function);
        }
    }
    say(wording, "%s: %s, with %s.", lead, unit(finding->culprits_whole).text, list->str);
}

/* Returns a new sentence on how to see more of the sites. */
static char *see_sites(const struct finding *finding, const char *options) {
    if (!finding->culprits_whole) {
        return g_strdup("A heap profile would name the sites. `tickmark run --heap` makes one for "
                        "Boehm, Lua and malloc, and `+RTS -hT` for GHC.");
    }
    return g_strdup_printf("`tickmark heap FILE %s%s` shows %s.", options,
                           finding->has_stacks ? " --bottom-up" : "",
                           finding->has_stacks ? "the callers" : "them all");
}

static void advise(struct wording *wording, const char *advice, const struct finding *finding,
                   const char *options) {
    g_autofree char *sites = see_sites(finding, options);
    wording->next_step = g_strdup_printf("%s %s", advice, sites);
}

static void say_what_is_spoiled(struct wording *wording, const struct loss_figures *loss) {
    const struct {
        bool present;
        const char *name;
    } figures[] = {
        {loss->pauses, "the number and total of pauses"},
        {loss->phases, "the counts and times of phases"},
        {loss->collections, "the number of collections and their sums of bytes"},
        {loss->gauges, "the counts and sums of gauges"},
        {loss->snapshots, "the number of snapshots and the survivors"},
        {loss->event_counts, "the counts of events"},
    };
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(figures); index++) {
        if (figures[index].present) {
            g_string_append_printf(list, "%s%s", list->len ? "; " : "", figures[index].name);
        }
    }
    say(wording, "These may be too low: %s.", list->len ? list->str : "all counts of records");
    if (loss->pauses) {
        say(wording, "The longest pause may be missing, so percentiles, the collector's share and "
                     "utilisation may all look better than they were.");
    }
    if (loss->collections || loss->gauges || loss->snapshots) {
        say(wording, "The largest sizes and values are only the largest that were kept.");
    }
}

static void word_lost_events(struct wording *wording, const struct finding *finding) {
    const struct loss_figures *loss = &finding->loss;
    wording->title = g_strdup("Lost events have spoiled some figures");
    if (loss->events == FIGURE_UNKNOWN) {
        say(wording, "An unknown number of events was lost.");
    } else if (loss->events) {
        say(wording, "%s event%s lost.", units_count(loss->events).text,
            loss->events == 1 ? " was" : "s were");
    }
    if (loss->wrapped) {
        say(wording, "The runtime's ring wrapped round, and overwrote its oldest records.");
    }
    if (loss->gaps) {
        say(wording, "The records have %s gap%s.", units_count(loss->gaps).text,
            plural(loss->gaps));
    }
    if (loss->cut_phases) {
        say(wording, "%s phase%s lost a beginning or an end, and count%s nowhere.",
            units_count(loss->cut_phases).text, plural(loss->cut_phases),
            loss->cut_phases == 1 ? "s" : "");
    }
    say_what_is_spoiled(wording, loss);
    const char *remedy =
        loss->wrapped ? "Record again with a larger ring, or with `tickmark run`, which follows it."
        : loss->events
            ? "Record again, to a local file on a disk with room, or with fewer kinds of event."
            : "Record again, or fetch an undamaged copy of the file.";
    wording->next_step =
        g_strdup_printf("Compare none of those figures with another run's. %s", remedy);
}

static void word_growing_heap(struct wording *wording, const struct finding *finding) {
    const struct growth_figures *growth = &finding->growth;
    wording->title =
        g_strdup(growth->of_size ? "The heap keeps growing" : "The live heap keeps growing");
    say(wording, "It rose from %s at %s to %s at %s, and %s %s show no %slevelling off.",
        units_bytes(growth->from_bytes).text, units_moment(growth->from_ns).text,
        units_bytes(growth->to_bytes).text, units_moment(growth->to_ns).text,
        units_count(growth->samples).text,
        growth->of_snapshots   ? "snapshots"
        : growth->may_be_minor ? "collections"
                               : "full collections",
        growth->level_ns ? "lasting " : "");
    if (growth->level_ns) {
        say(wording, "It was level for %s near the end. A longer run would show if it stays so.",
            units_duration(growth->level_ns).text);
    }
    if (growth->of_size) {
        say(wording, "That is its size, free room included, and not its live bytes.");
    }
    if (growth->may_be_minor && growth->to_bytes / 2 < growth->from_bytes) {
        say(wording, "If those were minor collections, the rise may be old garbage. To be sure in "
                     "Lua, start the script with `collectgarbage(\"incremental\")`.");
    }
    if (growth->unfreed_bytes) {
        say(wording, "%s had not been freed when the trace ended.",
            units_bytes(growth->unfreed_bytes).text);
    }
    if (growth->allocated_bytes) {
        say(wording,
            "It kept %s of what it had allocated. So would a program that builds a result.",
            share_of(growth->to_bytes, growth->allocated_bytes).text);
    }
    g_autofree char *lead = g_strdup_printf("Growth from snapshot %" PRIu64 " to %" PRIu64,
                                            growth->since_snapshot, growth->at_snapshot);
    say_culprits(wording, finding, lead, units_bytes);
    g_autofree char *options = g_strdup_printf("--since %" PRIu64 " --at %" PRIu64,
                                               growth->since_snapshot, growth->at_snapshot);
    advise(wording,
           growth->unfreed_bytes
               ? "Unless the program needs all of these blocks, free them after their last use."
               : "Unless the program needs all of these objects, find what keeps them.",
           finding, options);
}

static void word_explicit_collections(struct wording *wording, const struct finding *finding) {
    wording->title = g_strdup("Explicit collections take much of the time");
    say(wording, "The program called the collector %s times.",
        units_count(finding->cost.count).text);
    say_cost(wording, &finding->cost, "Those calls");
    say_culprits(wording, finding, "Time in explicit phases", units_duration);
    wording->next_step = g_strdup("Remove the calls, or make them rarer, and let the collector "
                                  "choose its moments. Libraries may make them too.");
}

static void word_slow_stopping(struct wording *wording, const struct finding *finding) {
    const struct stopping_figures *stops = &finding->stopping;
    wording->title = g_strdup("Threads are slow to stop");
    say(wording, "Stopping them took %s on average and %s at most, over %s stops.",
        units_duration(stops->total_ns / stops->count).text, units_duration(stops->max_ns).text,
        units_count(stops->count).text);
    say(wording, "A pause took %s on average.", units_duration(stops->mean_pause_ns).text);
    wording->next_step = g_strdup(
        "Check that there are no more busy threads than free processors. Then look for a thread "
        "that blocks the collector's signal, or that goes long without a safepoint, as in a loop "
        "that does not allocate. For GHC, `-fno-omit-yields` cures that.");
}

static void word_small_heap(struct wording *wording, const struct finding *finding) {
    const struct room_figures *room = &finding->room;
    wording->title =
        g_strdup(room->unexplained ? "Full collections are explicit, or the heap is too small"
                                   : "The heap is too small for its live data");
    say(wording, "%s full collections came after only %s of allocation on average, %s %s%s.",
        units_count(finding->cost.count).text, units_bytes(room->mean_allocated_bytes).text,
        room->held_is_live ? "with" : "in a heap of", units_bytes(room->mean_held_bytes).text,
        room->held_is_live ? " alive" : "");
    say_cost(wording, &finding->cost, "They");
    if (room->unexplained) {
        say(wording, "The trace does not say why they were made.");
    }
    const uint64_t wanted = saturating_add(room->mean_held_bytes, room->mean_held_bytes);
    wording->next_step = g_strdup_printf(
        "%s the heap's limit or its growth factor, so that it can reach about %s, or keep less "
        "alive. Twice the free room means half as many collections.",
        room->unexplained ? "If the program, a library or a timer calls the collector, make those "
                            "calls rarer. Otherwise raise"
                          : "Raise",
        units_bytes(wanted).text);
}

static const char *survival_advice(const struct survival_figures *survival) {
    if (survival->heap_grows) {
        return "Stop the heap's growth first, since no size of young generation helps with objects "
               "that stay alive.";
    }
    return survival->known_to_die ? "Enlarge the young generation, so that objects have time to "
                                    "die in it, or let go of them sooner."
                                  : "See whether the program's memory keeps growing. If so, find "
                                    "what keeps these objects. If not, enlarge the young "
                                    "generation, so that they have time to die in it.";
}

static void word_high_survival(struct wording *wording, const struct finding *finding) {
    const struct survival_figures *survival = &finding->survival;
    wording->title = g_strdup("Much of the young generation survives");
    say(wording, "%s young collections %s %s, which is %s of the %s allocated.",
        units_count(finding->cost.count).text, survival->promoted ? "promoted" : "copied",
        units_bytes(survival->survived_bytes).text,
        share_of(survival->survived_bytes, survival->allocated_bytes).text,
        units_bytes(survival->allocated_bytes).text);
    if (survival->max_live_bytes != FIGURE_UNKNOWN) {
        say(wording, "No collection found more than %s alive, so most of that died later.",
            units_bytes(survival->max_live_bytes).text);
    } else if (!survival->known_to_die) {
        say(wording, "The trace does not say whether that died later or stayed alive.");
    }
    say_cost(wording, &finding->cost, "The young collections");
    say_culprits(wording, finding, "Survivors of all collections", units_bytes);
    advise(wording, survival_advice(survival), finding, "--show survived");
}

static void word_churn(struct wording *wording, const struct finding *finding) {
    const struct churn_figures *churn = &finding->churn;
    wording->title = g_strdup("Short-lived objects are churned");
    if (churn->collected) {
        say(wording, "%s was allocated, though %s %s%s.", units_bytes(churn->allocated_bytes).text,
            churn->held_is_live ? "no collection found more than" : "the heap never passed",
            units_bytes(churn->max_held_bytes).text, churn->held_is_live ? " alive" : "");
        say(wording, "That made %s collections. The collector's share of the time is %s.",
            units_count(finding->cost.count).text,
            units_percent(finding->cost.collector_share).text);
        say_culprits(wording, finding, "Allocated", units_bytes);
        advise(wording, "Allocate less, or enlarge the heap so that collections are rarer.",
               finding, "--show allocated");
        return;
    }
    say(wording, "In %s, %s of %s blocks (%s) were freed before their thread allocated another.",
        units_duration(churn->duration_ns).text, units_count(churn->short_lived).text,
        units_count(churn->allocations).text,
        share_of(churn->short_lived, churn->allocations).text);
    say_culprits(wording, finding, "Short-lived blocks", units_count);
    advise(wording, "Reuse one buffer, or put these objects on the stack.", finding,
           "--show short-lived");
}

static void word_dominant_phase(struct wording *wording, const struct finding *finding) {
    const struct phase_figures *pauses = &finding->phase;
    const struct culprit *phase = &finding->culprits[0];
    wording->title = g_strdup_printf("The phase %s dominates the longest pauses", phase->name);
    say(wording, "It took %s (%s) of the %s longest pauses.", units_duration(phase->amount).text,
        share_of(phase->amount, finding->culprits_whole).text, units_count(pauses->count).text);
    say(wording, "Those lasted from %s to %s. The median pause is %s.",
        units_duration(pauses->shortest_ns).text, units_duration(pauses->longest_ns).text,
        units_duration(pauses->median_ns).text);
    wording->next_step =
        g_strdup_printf("To shorten them, give this phase less to do, or do it in steps. `tickmark "
                        "dump FILE --from "
                        "%" PRIu64 "us --to %" PRIu64 "us` shows the longest.",
                        pauses->longest_begin_ns / 1000,
                        (pauses->longest_begin_ns + pauses->longest_ns) / 1000 + 1);
}

static const struct {
    const char *name;
    void (*word)(struct wording *wording, const struct finding *finding);
} rules[RULE_COUNT] = {
    [RULE_LOST_EVENTS] = {"lost_events", word_lost_events},
    [RULE_GROWING_HEAP] = {"growing_heap", word_growing_heap},
    [RULE_EXPLICIT_COLLECTIONS] = {"explicit_collections", word_explicit_collections},
    [RULE_SLOW_STOPPING] = {"slow_stopping", word_slow_stopping},
    [RULE_SMALL_HEAP] = {"small_heap", word_small_heap},
    [RULE_HIGH_SURVIVAL] = {"high_survival", word_high_survival},
    [RULE_CHURN] = {"churn", word_churn},
    [RULE_DOMINANT_PHASE] = {"dominant_phase", word_dominant_phase},
};

static struct wording word(const struct findings *findings, enum rule rule) {
    const struct finding *finding = &findings->by_rule[rule];
    struct wording wording = {.rule = rules[rule].name,
                              .evidence = g_ptr_array_new_with_free_func(g_free)};
    if (finding->trace) {
        say(&wording, "Found in %s of %s traces. These figures are of %s%s.",
            units_count(finding->traces).text, units_count(findings->traces).text,
            finding->traces > 1 ? "the worst, " : "", finding->trace);
    }
    rules[rule].word(&wording, finding);
    if (finding->sampled) {
        say(&wording, "The sizes are estimated from a sample.");
    }
    if (finding->partial) {
        say(&wording, "The records cover only part of the run, and so do these figures.");
    }
    return wording;
}

static void clear_wording(void *element) {
    struct wording *wording = element;
    g_free(wording->title);
    g_ptr_array_unref(wording->evidence);
    g_free(wording->next_step);
}

GArray *wordings_new(const struct findings *findings) {
    GArray *wordings = g_array_new(false, false, sizeof(struct wording));
    g_array_set_clear_func(wordings, clear_wording);
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if (findings->by_rule[rule].traces) {
            const struct wording wording = word(findings, rule);
            g_array_append_val(wordings, wording);
        }
    }
    return wordings;
}
