#include "profiler/analysis/origins.h"

#include "common/abi/public_name.h"
#include "common/base/hash.h"

#include <stdlib.h>

// The places of a stack that an origin names, each as its id plus one, or 0.
typedef struct {
    uint32_t innermost;
    uint32_t callee; // the outermost inside `user`
    uint32_t user;
    uint32_t callers[ORIGIN_CALLERS];
    uint32_t own;    // the innermost that has a Place.own
    uint32_t ending; // a last one with no frames, which may give the block's type
} Key;

// What a stack's first so many entries come to. It follows from the prefix one entry shorter, so an
// allocation costs only the entries that changed.
typedef struct {
    uint32_t user_length; // of the prefix that ends with its innermost user frame, or 0
    uint32_t function;    // that frame's, as Place.user_function
    uint32_t user, callers[ORIGIN_CALLERS], own; // as in a Key
} Prefix;

// A location's `user_numbers`, which save a visit to its place.
enum { KEY_ENTRY, USER_FUNCTION, HAS_OWN };

typedef struct {
    Key key;
    Origin *origin; // NULL in a free slot
} KeySlot;

// What is known of one domain's previous stack.
typedef struct {
    Prefix *prefixes;     // by length
    uint32_t *numbers;    // likewise, in Profile.stacks
    uint32_t known;       // the entries that these are good for
    uint32_t capacity;    // of each
    uint32_t focus_depth; // the length of its shortest prefix in focus, or 0
} DomainStack;

struct OriginFinder {
    Profile *profile;
    Process *process;
    Arena arena;
    VEC(DomainStack) domains;
    KeySlot *by_key;
    uint32_t key_count, key_capacity;
    Origin **by_stack;
    uint32_t by_stack_count;
    Pairs makers;     // (stack of functions, Key.own), whose numbers then index `by_stack`
    Pairs name_lists; // (shorter list, function)
    Map by_name_list; // to the first place with those functions
};

OriginFinder *origin_finder_new(Profile *profile, Process *process) {
    OriginFinder *finder = array_resize(NULL, 1, sizeof *finder);
    *finder = (OriginFinder){.profile = profile, .process = process};
    return finder;
}

void origin_finder_free(OriginFinder *finder) {
    VEC_EACH (domain, &finder->domains) {
        free(domain->prefixes);
        free(domain->numbers);
    }
    pairs_free(&finder->makers);
    pairs_free(&finder->name_lists);
    free(finder->by_key);
    free(finder->by_stack);
    arena_free(&finder->arena);
    free(finder);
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

static bool frame_matches(const Frame *frame, const char *symbol, Patterns *patterns) {
    bool by_function = patterns_match(patterns, frame->function->text, frame->file->text);
    return patterns_match(patterns, frame->name->text, symbol) || by_function;
}

static Name respelt(OriginFinder *finder, const char *symbol, char *(*respell)(char *)) {
    char *text = arena_string(&finder->arena, symbol, strlen(symbol));
    return name_of(&finder->profile->names, respell(text));
}

// Memtrace's own tools must find its functions in our exports, so those keep their spelling.
static Frame *intern_frame(OriginFinder *finder, const TraceFrame *source, bool is_ocaml) {
    Profile *profile = finder->profile;
    const char *symbol = source->function;
    Name function = is_ocaml && finder->process->status.from_cria
                        ? respelt(finder, symbol, dotted_name)
                        : name_of(&profile->names, symbol);
    Name file = name_of(&profile->names, source->file);
    uint64_t position = (uint64_t)source->line << 32 | source->start_char << 16 | source->end_char;
    uint64_t key = hash_add(hash_add(hash_scramble(function->id + 1), file->id), position);
    for (Frame *frame; (frame = map_get_int(&profile->frame_index, key)); key++)
        if (frame->function == function && frame->file == file && frame->line == source->line &&
            frame->start_char == source->start_char && frame->end_char == source->end_char)
            return frame;
    Frame *frame = ARENA_NEW(&profile->arena, Frame);
    *frame = (Frame){.function = function,
                     .name = is_ocaml ? respelt(finder, symbol, public_name) : function,
                     .file = file,
                     .line = source->line,
                     .start_char = source->start_char,
                     .end_char = source->end_char,
                     .id = profile->frames.count};
    ProfileOptions *options = profile->options;
    frame->focused = frame_matches(frame, symbol, &options->focus);
    bool is_shown = frame_matches(frame, symbol, &options->show);
    frame->hidden = frame_matches(frame, symbol, &options->hide) && !is_shown;
    frame->is_own = !source->library && !has_library_name(symbol);
    frame->library = frame->hidden || (!is_shown && !frame->is_own);
    map_put_int(&profile->arena, &profile->frame_index, key, frame);
    VEC_PUSH(&profile->arena, &profile->frames, frame);
    return frame;
}

static const Place *first_namesake(OriginFinder *finder, const Place *place) {
    uint32_t list = UINT32_MAX;
    for (uint32_t i = 0; i < place->count; i++) {
        const Frame *frame = place->frames[i];
        list = pairs_number(&finder->name_lists, list, frame->function->id * 2 + frame->hidden);
    }
    if (!map_get_int(&finder->by_name_list, list))
        map_put_int(&finder->arena, &finder->by_name_list, list, place);
    return map_get_int(&finder->by_name_list, list);
}

static TypeHead head_of_text(const char *text, size_t length) {
    static const char *const names[] = {[HEAD_FLOAT] = "float",
                                        [HEAD_STRING] = "string",
                                        [HEAD_BYTES] = "bytes",
                                        [HEAD_LIST] = "list",
                                        [HEAD_ARRAY] = "array"};
    const char *space = memrchr(text, ' ', length);
    const char *word = space ? space + 1 : text;
    for (TypeHead head = HEAD_FLOAT; head <= HEAD_ARRAY; head++)
        if (strlen(names[head]) == (size_t)(text + length - word) &&
            strncmp(word, names[head], strlen(names[head])) == 0)
            return head;
    return *word == '\'' ? HEAD_UNKNOWN : HEAD_OTHER;
}

// Traces of the first release have only the text of a type.
static TypeForm form_of_text(const char *text) {
    const char *space = strrchr(text, ' ');
    TypeHead head = head_of_text(text, strlen(text));
    if (strstr(text, "->") && head != HEAD_LIST && head != HEAD_ARRAY)
        return type_form(HEAD_FUNCTION, HEAD_UNKNOWN);
    return type_form(head, space ? head_of_text(text, (size_t)(space - text)) : HEAD_UNKNOWN);
}

static Place *make_place(OriginFinder *finder, TraceLocation *location) {
    Profile *profile = finder->profile;
    if (location->address && profile->options->refine)
        profile->options->refine(profile->options->refine_context, profile, location);
    Place *place = ARENA_NEW(&profile->arena, Place);
    place->id = profile->places.count;
    place->count = location->count;
    place->frames = ARENA_ARRAY(&profile->arena, Frame *, location->count);
    place->type = location->type ? name_of(&profile->names, location->type) : NULL;
    place->form = location->form || !location->type ? location->form : form_of_text(location->type);
    bool is_ocaml = !location->address && !(finder->process->status.info.flags & TRACE_MALLOC_ONLY);
    for (uint32_t i = 0; i < location->count; i++) {
        Frame *frame = place->frames[i] = intern_frame(finder, &location->frames[i], is_ocaml);
        place->focused |= frame->focused;
        if (!frame->library)
            place->user = frame;
        if (frame->is_own)
            place->own = frame;
    }
    place->user_function = place->user ? place->user->function->id + 1 : 0;
    bool by_name = profile->options->stacks == STACKS_OF_FUNCTIONS;
    place->stack_entry = by_name ? first_namesake(finder, place)->id : place->id;
    VEC_PUSH(&profile->arena, &profile->places, place);
    location->user_numbers[KEY_ENTRY] = place->id + 1;
    location->user_numbers[USER_FUNCTION] = place->user_function;
    location->user_numbers[HAS_OWN] = place->own != NULL;
    return location->user = place;
}

static inline const Place *place_of(OriginFinder *finder, TraceLocation *location) {
    return LIKELY(location->user) ? location->user : make_place(finder, location);
}

const Place *origin_finder_place(OriginFinder *finder, TraceLocation *location) {
    return place_of(finder, location);
}

// Origins

// Call stacks defeat branch prediction, so this uses masks.
static inline uint32_t choose(bool condition, uint32_t if_true, uint32_t if_false) {
    return if_false ^ ((if_true ^ if_false) & -(uint32_t)condition);
}

static inline Prefix extend_prefixes(OriginFinder *finder, Prefix *prefixes,
                                     TraceLocation *const *stack, uint32_t known, uint32_t depth) {
    Prefix prefix = prefixes[known];
    for (uint32_t i = known; i < depth; i++) {
        const uint32_t *numbers = stack[i]->user_numbers;
        if (UNLIKELY(!numbers[KEY_ENTRY]))
            make_place(finder, stack[i]);
        bool is_user = numbers[USER_FUNCTION] != 0;
        uint32_t function = choose(is_user, numbers[USER_FUNCTION], prefix.function);
        prefix.callers[1] =
            choose(function != prefix.function, prefix.callers[0], prefix.callers[1]);
        prefix.callers[0] = choose(function != prefix.function, prefix.user, prefix.callers[0]);
        prefix.user = choose(is_user, numbers[KEY_ENTRY], prefix.user);
        prefix.user_length = choose(is_user, i + 1, prefix.user_length);
        prefix.own = choose(numbers[HAS_OWN], numbers[KEY_ENTRY], prefix.own);
        prefix.function = function;
        prefixes[i + 1] = prefix;
    }
    return prefix;
}

static inline uint32_t key_entry(TraceLocation *const *stack, uint32_t length) {
    return length ? stack[length - 1]->user_numbers[KEY_ENTRY] : 0;
}

static inline Key key_of(Prefix whole, TraceLocation *const *stack, uint32_t depth) {
    uint32_t ending =
        UNLIKELY(depth > 0 && stack[depth - 1]->count == 0) ? key_entry(stack, depth) : 0;
    while (UNLIKELY(depth > 0 && stack[depth - 1]->count == 0 && depth > whole.user_length))
        depth--;
    uint32_t callee = MIN(whole.user_length + 1, depth);
    while (UNLIKELY(callee > 0 && stack[callee - 1]->count == 0 && callee < depth))
        callee++;
    return (Key){.innermost = key_entry(stack, depth),
                 .callee = choose(depth > whole.user_length, key_entry(stack, callee), 0),
                 .user = whole.user,
                 .callers = {whole.callers[0], whole.callers[1]},
                 .own = whole.own,
                 .ending = ending};
}

static const Place *place_in_key(const Profile *profile, uint32_t entry) {
    return entry ? profile->places.items[entry - 1] : NULL;
}

static SiteProfile *site_of(Profile *profile, SiteVec *list, Frame *frame, SiteProfile **site) {
    if (!*site) {
        *site = ARENA_NEW(&profile->arena, SiteProfile);
        (*site)->frame = frame;
        VEC_PUSH(&profile->arena, list, *site);
    }
    return *site;
}

static void find_callers(const Profile *profile, Origin *origin, const Key *key) {
    const uint32_t entries[] = {key->user, key->callers[0], key->callers[1]};
    Name previous = origin->user_site->frame->function;
    uint32_t found = 0;
    for (size_t k = 0; k < COUNT_OF(entries) && entries[k]; k++) {
        const Place *place = place_in_key(profile, entries[k]);
        for (uint32_t i = place->count; i-- > 0 && found < ORIGIN_CALLERS;) {
            Frame *frame = place->frames[i];
            if (frame->library || frame->function == previous)
                continue;
            origin->callers[found++] = frame;
            previous = frame->function;
        }
    }
}

static Frame *find_callee(const Profile *profile, const Key *key) {
    const Place *place = place_in_key(profile, key->user);
    for (uint32_t i = place->count - 1; i-- > 0;)
        if (place->frames[i] == place->user && place->frames[i + 1]->library)
            return place->frames[i + 1];
    return key->callee ? place_in_key(profile, key->callee)->frames[0] : NULL;
}

// The place whose type describes the block best, or NULL.
static const Place *typed_place(const Profile *profile, const Key *key) {
    const Place *innermost = place_in_key(profile, key->innermost);
    const Place *user = place_in_key(profile, key->user);
    const Place *callee = place_in_key(profile, key->callee);
    const Place *ending = place_in_key(profile, key->ending);
    if (ending && ending->type)
        return ending;
    // C frames have neither lines nor types. The call of C says what it returns.
    if (user && callee && !innermost->type && callee->count == 1 && callee->frames[0]->line == 0)
        return user;
    if (!innermost || !innermost->type)
        return NULL;
    return user && form_is_refined(innermost->form, user->form) ? user : innermost;
}

static void find_type(Profile *profile, Origin *origin, const Key *key) {
    const Place *typed = typed_place(profile, key);
    const Place *user = place_in_key(profile, key->user);
    if (!typed)
        return;
    origin->type = typed->type;
    origin->form = typed->form;
    if (user && form_is_element_string(typed->form, user->form)) {
        origin->type = name_of(&profile->names, "string");
        origin->form = type_form(HEAD_STRING, HEAD_UNKNOWN);
    }
}

static Origin *add_origin(OriginFinder *finder, const Key *key, uint32_t stack) {
    static const TraceFrame unknown = {"??", "<unknown>", 1, 1, 1};
    Profile *profile = finder->profile;
    const Place *innermost = place_in_key(profile, key->innermost);
    Frame *frame =
        innermost ? innermost->frames[innermost->count - 1] : intern_frame(finder, &unknown, false);
    Frame *user = key->user ? place_in_key(profile, key->user)->user : frame;
    Origin *origin = profile->spare_origins.count
                         ? profile->spare_origins.items[--profile->spare_origins.count]
                         : ARENA_NEW(&profile->arena, Origin);
    *origin = (Origin){.process = finder->process, .stack = stack};
    origin->maker = key->own ? place_in_key(profile, key->own)->own : frame;
    find_type(profile, origin, key);
    origin->site = site_of(profile, &profile->sites, frame, &frame->as_site);
    origin->user_site = site_of(profile, &profile->user_sites, user, &user->as_user_site);
    if (key->user) {
        origin->callee = find_callee(profile, key);
        find_callers(profile, origin, key);
    }
    VEC_PUSH(&profile->arena, &profile->origins, origin);
    return origin;
}

static inline KeySlot *find_key(const OriginFinder *finder, Key key) {
    uint64_t hash = hash_scramble((uint64_t)key.own << 32 | key.innermost) +
                    key.callee * UINT64_C(0xBF58476D1CE4E5B9) +
                    key.user * UINT64_C(0x94D049BB133111EB) +
                    key.callers[0] * UINT64_C(0xD6E8FEB86659FD93) +
                    key.callers[1] * UINT64_C(0xA0761D6478BD642F);
    for (uint32_t at = (uint32_t)(hash >> 32);; at++) {
        KeySlot *slot = &finder->by_key[at & (finder->key_capacity - 1)];
        const Key *known = &slot->key;
        uint32_t difference = (known->innermost ^ key.innermost) | (known->callee ^ key.callee) |
                              (known->user ^ key.user) | (known->callers[0] ^ key.callers[0]) |
                              (known->callers[1] ^ key.callers[1]) | (known->own ^ key.own) |
                              (known->ending ^ key.ending);
        if (LIKELY(!difference) || !slot->origin)
            return slot;
    }
}

static void grow_keys(OriginFinder *finder) {
    KeySlot *old = finder->by_key;
    uint32_t old_capacity = finder->key_capacity;
    finder->key_capacity = MAX(old_capacity * 2, 4096U);
    finder->by_key = array_resize(NULL, finder->key_capacity, sizeof(KeySlot));
    memset(finder->by_key, 0, finder->key_capacity * sizeof(KeySlot));
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i].origin)
            *find_key(finder, old[i].key) = old[i];
    free(old);
}

static inline Origin *origin_by_key(OriginFinder *finder, Key key) {
    if (UNLIKELY(finder->key_count >= finder->key_capacity / 4))
        grow_keys(finder);
    KeySlot *slot = find_key(finder, key);
    if (UNLIKELY(!slot->origin)) {
        slot->key = key;
        slot->origin = add_origin(finder, &slot->key, 0);
        finder->key_count++;
    }
    return slot->origin;
}

static Origin *origin_by_stack(OriginFinder *finder, DomainStack *domain, const TraceItem *item,
                               uint32_t known, const Key *key) {
    uint32_t stack = domain->numbers[known];
    for (uint32_t i = known; i < item->alloc.depth; i++) {
        const Place *place = item->alloc.stack[i]->user;
        stack = pairs_number(&finder->profile->stacks, stack, place->stack_entry);
        domain->numbers[i + 1] = stack;
    }
    bool by_name = finder->profile->options->stacks == STACKS_OF_FUNCTIONS;
    uint32_t index = by_name ? pairs_number(&finder->makers, stack, key->own) : stack;
    if (index >= finder->by_stack_count) {
        uint32_t old = finder->by_stack_count;
        finder->by_stack_count = index + index / 2 + 1;
        finder->by_stack = array_resize(finder->by_stack, finder->by_stack_count, sizeof(Origin *));
        memset(finder->by_stack + old, 0, (finder->by_stack_count - old) * sizeof(Origin *));
    }
    if (!finder->by_stack[index])
        finder->by_stack[index] = add_origin(finder, key, stack);
    return finder->by_stack[index];
}

void origin_finder_renumber(OriginFinder *finder) {
    VEC_EACH (domain, &finder->domains)
        domain->known = 0;
    if (!finder->by_stack)
        return;
    memset(finder->by_stack, 0, finder->by_stack_count * sizeof(Origin *));
    VEC_EACH (origin, &finder->profile->origins)
        if ((*origin)->process == finder->process)
            finder->by_stack[(*origin)->stack] = *origin;
}

static void grow_domain(DomainStack *domain, uint32_t depth) {
    domain->capacity = depth * 2 + 1;
    domain->prefixes = array_resize(domain->prefixes, domain->capacity, sizeof(Prefix));
    domain->numbers = array_resize(domain->numbers, domain->capacity, sizeof(uint32_t));
    domain->prefixes[0] = (Prefix){0};
    domain->numbers[0] = 0;
}

static bool is_in_focus(OriginFinder *finder, DomainStack *domain, const TraceItem *item) {
    if (domain->focus_depth > item->alloc.common)
        domain->focus_depth = 0;
    for (uint32_t i = item->alloc.common; i < item->alloc.depth && !domain->focus_depth; i++)
        if (place_of(finder, item->alloc.stack[i])->focused)
            domain->focus_depth = i + 1;
    return domain->focus_depth > 0;
}

bool origin_finder_step(OriginFinder *finder, const TraceItem *alloc) {
    while (UNLIKELY(alloc->domain >= finder->domains.count))
        VEC_PUSH(&finder->arena, &finder->domains, (DomainStack){0});
    DomainStack *domain = &finder->domains.items[alloc->domain];
    domain->known = MIN(domain->known, alloc->alloc.common);
    return !finder->profile->options->focus.count || is_in_focus(finder, domain, alloc);
}

Origin *origin_find(OriginFinder *finder, const TraceItem *alloc) {
    const ProfileOptions *options = finder->profile->options;
    DomainStack *domain = &finder->domains.items[alloc->domain];
    uint32_t known = domain->known;
    uint32_t depth = domain->known = alloc->alloc.depth;
    if (UNLIKELY(depth >= domain->capacity))
        grow_domain(domain, depth);
    TraceLocation *const *stack = alloc->alloc.stack;
    Key key = key_of(extend_prefixes(finder, domain->prefixes, stack, known, depth), stack, depth);
    return options->stacks == STACKS_NONE ? origin_by_key(finder, key)
                                          : origin_by_stack(finder, domain, alloc, known, &key);
}
