#include "profiler/analysis/origins.h"

#include <stdlib.h>

// How far out to look for callers, past recursion and the library's frames.
enum { CALLER_REACH = 24 };

// The places of a stack that an origin names.
enum { KEY_INNERMOST, KEY_CALLEE, KEY_USER, KEY_CALLERS, KEY_SIZE = KEY_CALLERS + ORIGIN_CALLERS };

typedef struct {
    const Place *places[KEY_SIZE];
} Key;

typedef struct KeyedOrigin {
    Key key;
    uint32_t origin;
    struct KeyedOrigin *next;
} KeyedOrigin;

// What is known of one domain's previous stack.
typedef struct {
    uint32_t *prefixes; // prefixes[i] is the number of the stack's first i + 1 entries
    uint32_t known, capacity;
    uint32_t focus_depth; // the length of its shortest prefix in focus, or 0
} DomainStack;

struct OriginFinder {
    Profile *profile;
    Process *process;
    Arena arena;
    VEC(DomainStack) domains;
    Map by_key;
    uint32_t *by_stack; // an origin's index plus one, or 0
    uint32_t by_stack_count;
};

OriginFinder *origin_finder_new(Profile *profile, Process *process) {
    OriginFinder *finder = array_resize(NULL, 1, sizeof *finder);
    *finder = (OriginFinder){.profile = profile, .process = process};
    return finder;
}

void origin_finder_free(OriginFinder *finder) {
    VEC_EACH (domain, &finder->domains)
        free(domain->prefixes);
    free(finder->by_stack);
    arena_free(&finder->arena);
    free(finder);
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    return (hash ^ hash >> 29) * UINT64_C(0x9E3779B97F4A7C15) + word;
}

// Frames and places

// For traces that do not say which code is the library's.
static bool has_library_name(const char *function) {
    static const char *const prefixes[] = {"Stdlib.", "Stdlib__", "Camlinternal", "Memtrace.",
                                           "Memtrace__"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(function, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return strcmp(function, "Stdlib") == 0;
}

static Frame *intern_frame(Profile *profile, const TraceFrame *source) {
    Name function = name_of(&profile->names, source->function);
    Name file = name_of(&profile->names, source->file);
    uint64_t position = (uint64_t)source->line << 32 | source->start_char << 16 | source->end_char;
    uint64_t key = mix(mix(function->id + 1, file->id), position);
    for (Frame *frame; (frame = map_get_int(&profile->frame_index, key)); key++)
        if (frame->function == function && frame->file == file && frame->line == source->line &&
            frame->start_char == source->start_char && frame->end_char == source->end_char)
            return frame;
    Frame *frame = ARENA_NEW(&profile->arena, Frame);
    *frame = (Frame){.function = function,
                     .file = file,
                     .line = source->line,
                     .start_char = source->start_char,
                     .end_char = source->end_char,
                     .id = profile->frames.count};
    frame->focused = patterns_match(&profile->options->focus, function->text, file->text);
    frame->hidden = patterns_match(&profile->options->hide, function->text, file->text);
    frame->library = frame->hidden || source->library || has_library_name(function->text);
    map_put_int(&profile->arena, &profile->frame_index, key, frame);
    VEC_PUSH(&profile->arena, &profile->frames, frame);
    return frame;
}

static Place *make_place(Profile *profile, TraceLocation *location) {
    Place *place = ARENA_NEW(&profile->arena, Place);
    place->id = profile->places.count;
    place->count = location->count;
    place->frames = ARENA_ARRAY(&profile->arena, Frame *, location->count);
    place->type = location->type ? name_of(&profile->names, location->type) : NULL;
    for (uint32_t i = 0; i < location->count; i++) {
        Frame *frame = place->frames[i] = intern_frame(profile, &location->frames[i]);
        place->focused |= frame->focused;
        if (!frame->library)
            place->user = frame;
    }
    VEC_PUSH(&profile->arena, &profile->places, place);
    return location->user = place;
}

static inline const Place *place_of(OriginFinder *finder, TraceLocation *location) {
    return LIKELY(location->user) ? location->user : make_place(finder->profile, location);
}

// Origins

static inline Key key_of(OriginFinder *finder, TraceLocation *const *stack, uint32_t depth) {
    Key key = {0};
    while (depth > 0 && !key.places[KEY_USER]) {
        const Place *place = place_of(finder, stack[--depth]);
        if (place->count == 0)
            continue;
        if (!key.places[KEY_INNERMOST])
            key.places[KEY_INNERMOST] = place;
        key.places[place->user ? KEY_USER : KEY_CALLEE] = place;
    }
    uint32_t last = KEY_USER;
    for (int reach = CALLER_REACH; depth > 0 && reach > 0 && last + 1 < KEY_SIZE; reach--) {
        const Place *place = place_of(finder, stack[--depth]);
        if (place->user && place->user->function != key.places[last]->user->function)
            key.places[++last] = place;
    }
    return key;
}

static SiteProfile *site_of(Profile *profile, SiteVec *list, Frame *frame, SiteProfile **site) {
    if (!*site) {
        *site = ARENA_NEW(&profile->arena, SiteProfile);
        (*site)->frame = frame;
        VEC_PUSH(&profile->arena, list, *site);
    }
    return *site;
}

static void find_callers(Origin *origin, const Key *key) {
    Name previous = key->places[KEY_USER]->user->function;
    uint32_t found = 0;
    for (int k = KEY_USER; k < KEY_SIZE && key->places[k]; k++) {
        for (uint32_t i = key->places[k]->count; i-- > 0 && found < ORIGIN_CALLERS;) {
            Frame *frame = key->places[k]->frames[i];
            if (frame->library || frame->function == previous)
                continue;
            origin->callers[found++] = frame;
            previous = frame->function;
        }
    }
}

static Frame *find_callee(const Key *key) {
    const Place *place = key->places[KEY_USER];
    for (uint32_t i = place->count - 1; i-- > 0;)
        if (place->frames[i] == place->user && place->frames[i + 1]->library)
            return place->frames[i + 1];
    return key->places[KEY_CALLEE] ? key->places[KEY_CALLEE]->frames[0] : NULL;
}

static uint32_t add_origin(OriginFinder *finder, const Key *key, uint32_t stack) {
    static const TraceFrame unknown = {"??", "<unknown>", 1, 1, 1};
    Profile *profile = finder->profile;
    const Place *innermost = key->places[KEY_INNERMOST];
    Frame *frame =
        innermost ? innermost->frames[innermost->count - 1] : intern_frame(profile, &unknown);
    Frame *user = key->places[KEY_USER] ? key->places[KEY_USER]->user : frame;
    Origin *origin = ARENA_NEW(&profile->arena, Origin);
    origin->process = finder->process;
    origin->stack = stack;
    origin->type = innermost ? innermost->type : NULL;
    origin->site = site_of(profile, &profile->sites, frame, &frame->as_site);
    origin->user_site = site_of(profile, &profile->user_sites, user, &user->as_user_site);
    if (key->places[KEY_USER]) {
        origin->callee = find_callee(key);
        find_callers(origin, key);
    }
    VEC_PUSH(&profile->arena, &profile->origins, origin);
    return profile->origins.count - 1;
}

static uint32_t origin_by_key(OriginFinder *finder, const TraceItem *item) {
    Key key = key_of(finder, item->alloc.stack, item->alloc.depth);
    uint64_t hash = 0;
    for (int k = 0; k < KEY_SIZE; k++)
        hash = hash * 1000003 + (uintptr_t)key.places[k];
    KeyedOrigin *first = map_get_int(&finder->by_key, hash);
    for (KeyedOrigin *entry = first; entry; entry = entry->next)
        if (memcmp(&entry->key, &key, sizeof key) == 0)
            return entry->origin;
    KeyedOrigin *entry = ARENA_NEW(&finder->arena, KeyedOrigin);
    *entry = (KeyedOrigin){key, add_origin(finder, &key, 0), first};
    map_put_int(&finder->arena, &finder->by_key, hash, entry);
    return entry->origin;
}

static uint32_t number_stack(OriginFinder *finder, DomainStack *domain, const TraceItem *item) {
    if (item->alloc.depth > domain->capacity) {
        domain->capacity = item->alloc.depth * 2;
        domain->prefixes = array_resize(domain->prefixes, domain->capacity, sizeof(uint32_t));
    }
    uint32_t stack = domain->known ? domain->prefixes[domain->known - 1] : 0;
    for (; domain->known < item->alloc.depth; domain->known++) {
        const Place *place = place_of(finder, item->alloc.stack[domain->known]);
        stack = pairs_number(&finder->profile->stacks, stack, place->id);
        domain->prefixes[domain->known] = stack;
    }
    return stack;
}

static uint32_t origin_by_stack(OriginFinder *finder, DomainStack *domain, const TraceItem *item) {
    uint32_t stack = number_stack(finder, domain, item);
    if (stack >= finder->by_stack_count) {
        uint32_t old = finder->by_stack_count;
        finder->by_stack_count = stack + stack / 2 + 1;
        finder->by_stack = array_resize(finder->by_stack, finder->by_stack_count, sizeof stack);
        memset(finder->by_stack + old, 0, (finder->by_stack_count - old) * sizeof stack);
    }
    if (!finder->by_stack[stack]) {
        Key key = key_of(finder, item->alloc.stack, item->alloc.depth);
        finder->by_stack[stack] = add_origin(finder, &key, stack) + 1;
    }
    return finder->by_stack[stack] - 1;
}

static bool is_in_focus(OriginFinder *finder, DomainStack *domain, const TraceItem *item) {
    if (domain->focus_depth > item->alloc.common)
        domain->focus_depth = 0;
    for (uint32_t i = item->alloc.common; i < item->alloc.depth && !domain->focus_depth; i++)
        if (place_of(finder, item->alloc.stack[i])->focused)
            domain->focus_depth = i + 1;
    return domain->focus_depth > 0;
}

uint32_t origin_find(OriginFinder *finder, const TraceItem *alloc, bool wanted) {
    const ProfileOptions *options = finder->profile->options;
    while (UNLIKELY(alloc->domain >= finder->domains.count))
        VEC_PUSH(&finder->arena, &finder->domains, (DomainStack){0});
    DomainStack *domain = &finder->domains.items[alloc->domain];
    domain->known = MIN(domain->known, alloc->alloc.common);
    if ((options->focus.count && !is_in_focus(finder, domain, alloc)) || !wanted)
        return NO_ORIGIN;
    return options->whole_stacks ? origin_by_stack(finder, domain, alloc)
                                 : origin_by_key(finder, alloc);
}
