#include "cli/amounts.h"

#include "base/error.h"
#include "cli/arguments.h"

#include <math.h>
#include <stdlib.h>

/* Gives the unit that follows a number in decimal, or NULL if the text does not start with one. */
static const char *read_number(const char *text, long double *number) {
    char *rest = NULL;
    *number = strtold(text, &rest);
    const size_t length = (size_t)(rest - text);
    const bool decimal = length && *text != '+' && strspn(text, "0123456789.eE+-") >= length;
    return decimal && isfinite((double)*number) ? rest + strspn(rest, " ") : NULL;
}

/* What a unit such as MiB multiplies by, or 0. A prefix alone counts in steps of `step`. */
static long double scale_of(const char *unit, long double step) {
    static const char prefixes[] = "kmgt";
    if (!*unit || !g_ascii_strcasecmp(unit, "B") || !g_ascii_strcasecmp(unit, "bytes")) {
        return 1;
    }
    const char *prefix = strchr(prefixes, g_ascii_tolower(*unit++));
    if (!g_ascii_strcasecmp(unit, "i") || !g_ascii_strcasecmp(unit, "iB")) {
        step = 1024;
    } else if (*unit) {
        step = g_ascii_strcasecmp(unit, "B") ? 0 : 1000;
    }
    return prefix ? powl(step, (long double)(prefix - prefixes + 1)) : 0;
}

bool amounts_percent(const char *option, const char *text, long double *percent, GError **error) {
    const char *unit = read_number(text, percent);
    if (unit && !*unit && *percent > 0) {
        return fail(error, "%s %s is ambiguous: write %Lg%% or %Lg%%", option, text, *percent,
                    100 * *percent);
    }
    return (unit && *percent >= 0 && (!*unit || strcmp(unit, "%") == 0)) ||
           fail(error, "%s needs a percentage, such as 10%%, not '%s'", option, text);
}

static bool read_size(const char *option, const char *text, long double *bytes, GError **error) {
    long double number = 0;
    const char *unit = read_number(text, &number);
    const long double scale = unit ? scale_of(unit, 1024) : 0;
    /* The nudge undoes the rounding of a decimal such as 1.1 in binary. */
    *bytes = floorl(number * scale + 1e-6L);
    return (scale > 0 && number >= 0 && (scale > 1 || *bytes == number)) ||
           fail(error,
                "%s needs a size in B, KiB, MiB, GiB, kB, MB or GB, such as 200MiB, not '%s'",
                option, text);
}

static bool read_count(const char *option, const char *text, long double *count, GError **error) {
    g_autoptr(GString) digits = g_string_new(text);
    if (g_regex_match_simple("^[1-9]\\d{0,2}(,\\d{3})+$", text, 0, 0)) {
        g_string_replace(digits, ",", "", 0);
    }
    const char *unit = read_number(digits->str, count);
    const long double scale = unit ? scale_of(unit, 1000) : 0;
    /* Figures that are not whole are doubles. */
    *count *= scale;
    *count = *count == roundl(*count) ? *count : (double)*count;
    return scale > 0 ||
           fail(error, "%s needs a number, such as 1500 or 2M, not '%s'", option, text);
}

static bool read_amount(const char *option, const char *text, enum unit unit, long double *amount,
                        GError **error) {
    if (unit == UNIT_NANOSECONDS) {
        uint64_t nanoseconds = 0;
        const bool read = arguments_duration(option, text, &nanoseconds, error);
        *amount = nanoseconds;
        return read;
    }
    if (unit == UNIT_FRACTION) {
        const bool read = amounts_percent(option, text, amount, error);
        *amount = (double)(*amount / 100);
        return read && (*amount <= 1 || fail(error, "%s cannot be above 100%%", option));
    }
    return (unit == UNIT_BYTES ? read_size : read_count)(option, text, amount, error);
}

bool amounts_limit(const char *option, const char *text, enum unit unit, struct limit *limit,
                   GError **error) {
    const bool relative = *text == '+';
    const bool percent = g_str_has_suffix(text, "%");
    if (percent && !relative && unit != UNIT_FRACTION) {
        return fail(error, "%s %s is ambiguous: for that much above a --baseline, write +%s",
                    option, text, text);
    }
    if (relative && (percent || unit == UNIT_FRACTION)) {
        limit->form = LIMIT_PERCENT_ABOVE;
        return amounts_percent(option, text + 1, &limit->amount, error);
    }
    limit->form = relative ? LIMIT_ABOVE : LIMIT_ABSOLUTE;
    return read_amount(option, text + relative, unit, &limit->amount, error);
}

static bool is_unit(const char *text) {
    g_autofree char *time = g_strconcat("1 ", text, NULL);
    uint64_t unused = 0;
    return *text && (strcmp(text, "%") == 0 || scale_of(text, 1024) > 0 ||
                     arguments_duration("", time, &unused, NULL));
}

char *amounts_take_value(char *const *arguments) {
    const char *next = arguments[optind] ? arguments[optind] : "";
    if (*optarg && g_ascii_isdigit(optarg[strlen(optarg) - 1]) && is_unit(next) &&
        !g_file_test(next, G_FILE_TEST_EXISTS)) {
        optind++;
        return g_strconcat(optarg, " ", next, NULL);
    }
    return g_strdup(optarg);
}
