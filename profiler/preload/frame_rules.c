// libunwind never sees the program's stack. It takes one step from made-up registers, and each word
// that it loads is made up too, so its result shows what it did: that is the rule.
//
// Left alone, it would also open a pipe for good, take the loader's lock, and leave its own held at
// a fork. So its calls for those are led here.
#include "config.h"

#include "profiler/preload/frame_rules.h"

#include "profiler/preload/bindings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libunwind.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#if defined __x86_64__
enum { FRAME_POINTER = UNW_X86_64_RBP, PROGRAM_COUNTER = UNW_X86_64_RIP, START_UP_FP = BASE_NONE };
#elif defined __aarch64__
enum { FRAME_POINTER = UNW_AARCH64_X29, PROGRAM_COUNTER = UNW_AARCH64_PC, START_UP_FP = BASE_SP };
#else
enum { FRAME_POINTER = UNW_ARM_R7, PROGRAM_COUNTER = UNW_ARM_R15, START_UP_FP = BASE_NONE };
#endif

// The header's names are macros for the target's symbols.
#define QUOTED(name) #name
#define FIND(library, name) ((__typeof__(name) *)dlsym(library, QUOTED(name)))

// A made-up value is an *unknown* and a small offset. Unknowns lie far apart, past the module.
enum { UNKNOWN_SP, UNKNOWN_FP, UNKNOWN_OTHER, FIRST_LOAD, MOST_UNKNOWNS = 64 };
#define UNKNOWN_SPACING ((unw_word_t)1 << (sizeof(unw_word_t) == 8 ? 32 : 24))

typedef struct {
    const Module *module;
    uintptr_t address;
    bool has_tables;
    unw_word_t loaded_from[MOST_UNKNOWNS];
    size_t unknown_count;
} Step;

static struct {
    __typeof__(unw_init_remote) *start;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_register;
    unw_addr_space_t local_space, space;
    unw_accessors_t local; // they find a function's tables
    pthread_mutex_t *held;
} unwinder;

// The program may use libunwind too, and its calls go through.
static _Thread_local bool is_confined;
static const Module *module_in_use;

// libunwind's imports

static int confined_iterate(int (*visit)(struct dl_phdr_info *, size_t, void *), void *context) {
    if (!is_confined)
        return dl_iterate_phdr(visit, context);
    struct dl_phdr_info info = {module_in_use->map->l_addr, module_in_use->map->l_name,
                                module_in_use->segments, (ElfW(Half))module_in_use->segment_count};
    return visit(&info, sizeof info, context);
}

static int refuse(void) {
    errno = EMFILE;
    return -1;
}

static int confined_pipe(int ends[2], int flags) {
    return is_confined ? refuse() : pipe2(ends, flags);
}

static int confined_open(const char *path, int flags, mode_t mode) {
    return is_confined ? refuse() : open(path, flags, mode);
}

static int confined_mask(int how, const sigset_t *set, sigset_t *old) {
    return is_confined ? 0 : sigprocmask(how, set, old);
}

static int confined_lock(pthread_mutex_t *mutex) {
    if (is_confined)
        unwinder.held = mutex;
    return pthread_mutex_lock(mutex);
}

static bool confine(const Module *library) {
    return bindings_replace_import(library, "dl_iterate_phdr", confined_iterate) &&
           bindings_replace_import(library, "pipe2", confined_pipe) &&
           bindings_replace_import(library, "open", confined_open) &&
           bindings_replace_import(library, "sigprocmask", confined_mask) &&
           bindings_replace_import(library, "pthread_mutex_lock", confined_lock);
}

void frame_rules_recover(void) {
    if (unwinder.held)
        pthread_mutex_init(unwinder.held, NULL);
}

// Accessors

static unw_word_t value_of(const Step *step, size_t unknown) {
    return (step->module->end & -(unw_word_t)16) + (unknown + 1) * UNKNOWN_SPACING;
}

static size_t unknown_in(const Step *step, unw_word_t value) {
    return (value - value_of(step, 0) + UNKNOWN_SPACING / 2) / UNKNOWN_SPACING;
}

static int find_function(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *info,
                         int wants_tables, void *context) {
    (void)space;
    int status =
        unwinder.local.find_proc_info(unwinder.local_space, address, info, wants_tables, NULL);
    ((Step *)context)->has_tables |= status >= 0;
    return status;
}

static void release_function(unw_addr_space_t space, unw_proc_info_t *info, void *context) {
    (void)space, (void)context;
    unwinder.local.put_unwind_info(unwinder.local_space, info, NULL);
}

static int find_no_dynamic_code(unw_addr_space_t space, unw_word_t *list, void *context) {
    (void)space, (void)list, (void)context;
    return -UNW_ENOINFO;
}

static int load_word(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int writes,
                     void *context) {
    (void)space;
    Step *step = context;
    if (writes)
        return -UNW_EINVAL;
    if (address >= step->module->start && address < step->module->end) {
        *word = *(const unw_word_t *)address;
        return 0;
    }
    size_t unknown = FIRST_LOAD;
    while (unknown < step->unknown_count && step->loaded_from[unknown] != address)
        unknown++;
    if (unknown == MOST_UNKNOWNS)
        return -UNW_EINVAL;
    step->unknown_count = MAX(step->unknown_count, unknown + 1);
    step->loaded_from[unknown] = address;
    *word = value_of(step, unknown);
    return 0;
}

// The call instruction ends just before the return address, and may be its function's last.
static int load_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *word, int writes,
                         void *context) {
    (void)space;
    const Step *step = context;
    *word = value_of(step, number == UNW_REG_SP      ? UNKNOWN_SP
                           : number == FRAME_POINTER ? UNKNOWN_FP
                                                     : UNKNOWN_OTHER);
    if (number == PROGRAM_COUNTER)
        *word = step->address - 1;
    return writes ? -UNW_EINVAL : 0;
}

bool frame_rules_load(void) {
    static unw_accessors_t accessors = {.find_proc_info = find_function,
                                        .put_unwind_info = release_function,
                                        .get_dyn_info_list_addr = find_no_dynamic_code,
                                        .access_mem = load_word,
                                        .access_reg = load_register};
    // Debian's libunwind exports _Unwind_RaiseException: in the global scope, it would take over
    // C++ exceptions.
    void *library = dlopen(LIBUNWIND_SONAME, RTLD_NOW | RTLD_LOCAL);
    Module module;
    if (!library) {
        dlerror(); // or the program would find it
        return false;
    }
    unwinder.start = FIND(library, unw_init_remote);
    unwinder.step = FIND(library, unw_step);
    unwinder.get_register = FIND(library, unw_get_reg);
    if (!module_find((uintptr_t)unwinder.step, &module) || !confine(&module))
        return false;
    is_confined = true;
    unwinder.local_space = *FIND(library, unw_local_addr_space);
    unwinder.local = *FIND(library, unw_get_accessors)(unwinder.local_space);
    unwinder.space = FIND(library, unw_create_addr_space)(&accessors, 0);
    is_confined = false;
    return unwinder.space;
}

// Reading the result

typedef struct {
    RuleBase base;
    intptr_t offset;
} Place;

static Place place_of(const Step *step, unw_word_t value) {
    size_t unknown = unknown_in(step, value);
    RuleBase base = unknown == UNKNOWN_SP ? BASE_SP : unknown == UNKNOWN_FP ? BASE_FP : BASE_NONE;
    return (Place){base, (intptr_t)(value - value_of(step, unknown))};
}

// 0 unless the value is just what was loaded.
static unw_word_t source_of(const Step *step, unw_word_t value) {
    size_t unknown = unknown_in(step, value);
    bool is_load =
        unknown >= FIRST_LOAD && unknown < step->unknown_count && value == value_of(step, unknown);
    return is_load ? step->loaded_from[unknown] : 0;
}

// A register is saved near one end of its frame or the other.
static Place saved_place(const Step *step, unw_word_t value, unw_word_t caller_sp) {
    enum { NEAR = 1 << 14 };
    unw_word_t source = source_of(step, value);
    if (source - caller_sp + NEAR < 2 * NEAR)
        return (Place){BASE_CALLER_SP, (intptr_t)(source - caller_sp)};
    Place place = place_of(step, source);
    return source && place.offset >= -NEAR && place.offset < NEAR ? place : (Place){BASE_NONE};
}

static FrameRule rule_from(const Step *step, unw_word_t sp, unw_word_t ip, unw_word_t fp) {
    unw_word_t sp_source = source_of(step, sp);
    Place stack = place_of(step, sp_source ? sp_source : sp);
    Place address = saved_place(step, ip, sp), frame = saved_place(step, fp, sp);
    FrameRule rule = {{stack.base, sp_source != 0, stack.offset, address.base, address.offset,
                       frame.base, frame.offset}};
    return address.base != BASE_NONE && rule.sp_offset == stack.offset ? rule : (FrameRule){0};
}

// The code that DT_INIT names has no tables. It takes two words of the stack, and the second is its
// return address. On arm64 the first is the frame pointer.
static FrameRule rule_without_tables(uintptr_t address, const Module *module) {
    enum { WORD = sizeof(void *), START_UP_BYTES = 32 };
    if (module && address - bindings_start_up_code(module) < START_UP_BYTES)
        return (FrameRule){{BASE_SP, false, 2 * WORD, BASE_SP, WORD, START_UP_FP}};
    return (FrameRule){{BASE_FP, false, 2 * WORD, BASE_FP, WORD, BASE_FP, 0, true}};
}

FrameRule frame_rule_of(uintptr_t address, const Module *module) {
    if (!module || !module->has_unwind_tables)
        return rule_without_tables(address, module);
    Step step = {module, address, .unknown_count = FIRST_LOAD};
    unw_cursor_t cursor;
    unw_word_t sp, ip, fp;
    is_confined = true;
    module_in_use = module;
    bool has_caller = unwinder.start(&cursor, unwinder.space, &step) == 0 &&
                      unwinder.step(&cursor) > 0 &&
                      unwinder.get_register(&cursor, UNW_REG_SP, &sp) == 0 &&
                      unwinder.get_register(&cursor, UNW_REG_IP, &ip) == 0;
    if (has_caller && unwinder.get_register(&cursor, FRAME_POINTER, &fp) != 0)
        fp = 0;
    is_confined = false;
    if (!step.has_tables)
        return rule_without_tables(address, module);
    return has_caller ? rule_from(&step, sp, ip, fp) : (FrameRule){0};
}
