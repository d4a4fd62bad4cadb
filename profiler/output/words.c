#include "profiler/output/words.h"

#include "common/abi/public_name.h"
#include "common/base/buffer.h"

#include <ctype.h>
#include <math.h>

static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};

static double decade_of(double number) {
    return pow(10, floor(log10(number) + 1e-9));
}

typedef struct {
    double value, error;
    int decimals;
    const char *unit;
} Rounded;

static Rounded round_bytes(double bytes, double error) {
    double size = MAX(fabs(bytes), error);
    if (size < 0.5)
        return (Rounded){.unit = units[0]};
    double step = MAX(MAX(decade_of(MAX(error / 2, 1)), decade_of(size) / 100), 1);
    size_t power = 0;
    double scale = 1;
    for (; round(size / step) * step >= scale * 1000 && power + 1 < COUNT_OF(units); power++)
        scale *= 1000;
    return (Rounded){.value = round(bytes / step) * step / scale + 0.0,
                     .error = MAX(round(error / step), error > 0) * step / scale,
                     .decimals = MAX((int)lround(log10(scale / step)), 0),
                     .unit = units[power]};
}

const char *words_bytes(Arena *arena, Amount amount) {
    // With one or two samples the error exceeds the value, which must not round to nothing.
    Rounded rounded = round_bytes(amount.bytes, MIN(amount_error(amount), fabs(amount.bytes)));
    return arena_printf(arena, "%.*f %s", rounded.decimals, rounded.value, rounded.unit);
}

const char *words_bytes_and_error(Arena *arena, Amount amount) {
    Rounded rounded = round_bytes(amount.bytes, amount_error(amount));
    if (rounded.error == 0)
        return words_bytes(arena, amount);
    return arena_printf(arena, "%.*f ± %.*f %s", rounded.decimals, rounded.value, rounded.decimals,
                        rounded.error, rounded.unit);
}

const char *words_size(Arena *arena, double bytes) {
    return words_bytes(arena, (Amount){.bytes = bytes, .variance = pow(bytes / 80, 2)});
}

const char *words_count(Arena *arena, double count) {
    double step = count < 100 ? 1 : decade_of(count) / 10;
    const char *digits = arena_printf(arena, "%.0f", round(count / step) * step);
    Buffer text = {0};
    for (size_t left = strlen(digits); left > 0; left--) {
        buffer_add_char(&text, *digits++);
        if (left % 3 == 1 && left > 1)
            buffer_add_char(&text, ',');
    }
    return buffer_finish(&text, arena);
}

const char *words_share(Arena *arena, double part, double whole) {
    double percent = whole > 0 ? 100 * part / whole : 0;
    return percent > 0 && percent < 0.5 ? "<1%" : arena_printf(arena, "%.0f%%", percent);
}

const char *words_seconds(Arena *arena, double seconds) {
    if (seconds < 0.0995)
        return arena_printf(arena, "%.*f ms", seconds < 0.001 ? 1 : 0, seconds * 1000);
    if (seconds < 600)
        return arena_printf(arena, "%.*f s", seconds < 0.995 ? 2 : seconds < 99.5 ? 1 : 0, seconds);
    return seconds < 36000 ? arena_printf(arena, "%.0f min", seconds / 60)
                           : arena_printf(arena, "%.0f h", seconds / 3600);
}

const char *words_rate(Arena *arena, double rate) {
    if (rate >= 0.0999)
        return arena_printf(arena, "%g", rate);
    double decade = decade_of(rate);
    return arena_printf(arena, "%.3ge%ld", rate / decade, lround(log10(decade)));
}

const char *words_metric(const Profile *profile, Metric metric) {
    static const char *const words[] = {"allocated", "promoted", "live at the peak",
                                        "live at exit"};
    if (metric != METRIC_END)
        return words[metric];
    if (profile->is_dump)
        return "live at the last dump";
    bool has_exited = !profile->truncated && profile->options->to == 0 && profile->end_is_exact;
    VEC_EACH (process, &profile->processes)
        has_exited &= (*process)->ending.reason <= ENDING_SIGNAL;
    return has_exited ? words[metric] : "live at the end";
}

const char *words_selection(Profile *profile) {
    const ProfileOptions *options = profile->options;
    Buffer text = {0};
    if (options->from > 0)
        buffer_printf(&text, ", from %g s", options->from);
    if (options->to > 0)
        buffer_printf(&text, ", up to %g s", options->to);
    for (uint32_t i = 0; i < options->focus.count; i++)
        buffer_printf(&text, "%s %s", i ? " or" : ", through", options->focus.items[i].text);
    return text.length ? buffer_finish(&text, &profile->arena) + strlen(", ") : NULL;
}

const char *words_function(Arena *arena, const char *function) {
    return public_name(arena_string(arena, function, strlen(function)));
}

const char *words_path(Arena *arena, const Retainer *retainer) {
    const Retainer **steps = ARENA_ARRAY(arena, const Retainer *, retainer->depth);
    for (const Retainer *step = retainer; step; step = step->parent)
        steps[step->depth - 1] = step;
    Buffer text = {0};
    for (uint32_t i = 0; i < retainer->depth; i++)
        buffer_printf(&text, "%s%s%s", i ? " > " : "", steps[i]->name->text,
                      steps[i]->kind == TRACE_STEP_STACK ? " (a local variable)" : "");
    return buffer_finish(&text, arena);
}

size_t words_character_length(const char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    bool is_character =
        code >= least[length] && code <= 0x10FFFF && (code >> 11) != 0x1B && (code | 1) != 0xFFFF;
    return bytes[0] >= 0xC2 && bytes[0] < 0xF8 && is_character ? length : 0;
}

const char *words_printable(Arena *arena, const char *text) {
    Buffer result = {0};
    while (*text) {
        size_t length = words_character_length(text);
        uint8_t first = (uint8_t)*text;
        if (first == '\t' || first == '\n')
            buffer_add_char(&result, ' ');
        else if (!length || first < ' ' || first == 0x7F ||
                 (first == 0xC2 && (uint8_t)text[1] < 0xA0))
            buffer_add_text(&result, "\xEF\xBF\xBD");
        else
            buffer_add(&result, text, length);
        text += MAX(length, 1U);
    }
    return buffer_finish(&result, arena);
}

size_t words_width(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        width += ((uint8_t)*text & 0xC0) != 0x80;
    return width;
}

static const char *without_template_arguments(Arena *arena, const char *text) {
    Buffer result = {0};
    int depth = 0;
    for (const char *at = text; *at; at++) {
        if (*at == '>' && depth > 0 && at[-1] != '-' && --depth == 0)
            buffer_add_text(&result, "…");
        if (depth == 0)
            buffer_add_char(&result, *at);
        depth += *at == '<' && at > text && (depth > 0 || at[-1] != ' ');
    }
    const char *shorter = buffer_finish(&result, arena);
    return depth == 0 ? shorter : text;
}

// Of each path such as alloc::vec::Vec, keeps the last two names; or in brackets, the last.
static const char *without_modules(Arena *arena, const char *text) {
    Buffer result = {0};
    for (const char *at = text; *at;) {
        size_t length = strcspn(at, ":<>&(), ");
        const char *rest = at + length;
        if (length && strncmp(rest, "::", 2) == 0 &&
            (*text == '<' ? strstr(rest, ">::") : strstr(rest + 2, "::")))
            at = rest + 2;
        else {
            buffer_add(&result, at, MAX(length, 1U));
            at += MAX(length, 1U);
        }
    }
    return buffer_finish(&result, arena);
}

// A leading position such as "main.ml:12 " stays, if there is room for more.
static const char *keep_the_end(Arena *arena, const char *text, size_t width) {
    enum { LEAST_END = 8 };
    size_t first = strcspn(text, " ");
    const char *colon = memchr(text, ':', first);
    const char *position = "";
    if (text[first] && colon && isdigit((uint8_t)colon[1]) && first + LEAST_END < width)
        position = arena_string(arena, text, first + 1);
    size_t room = width - MIN(words_width(position) + 1, width);
    for (size_t left = words_width(text); left > room; left--)
        text += words_character_length(text);
    // Half a name misleads, so it goes too if a good part of the room stays in use.
    size_t fragment = strchr(". (", text[-1]) ? 0 : strcspn(text, ". ");
    if (fragment && text[fragment] && words_width(text + fragment) > room / 2)
        text += fragment + (text[fragment] == '.');
    return arena_printf(arena, "%s…%s", position, text);
}

const char *words_fit(Arena *arena, const char *text, size_t width) {
    text = words_printable(arena, text);
    if (words_width(text) > width && strstr(text, "::"))
        text = without_template_arguments(arena, text);
    if (words_width(text) > width)
        text = without_modules(arena, text);
    return words_width(text) > width ? keep_the_end(arena, text, width) : text;
}

const char *words_cut(Arena *arena, const char *text, size_t width) {
    text = words_printable(arena, text);
    if (words_width(text) <= width)
        return text;
    const char *end = text;
    for (size_t kept = 1; kept < width; kept++)
        end += words_character_length(end);
    return arena_printf(arena, "%.*s…", (int)(end - text), text);
}
