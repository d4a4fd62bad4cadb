// The recorder of the library that `cria profile` preloads into native programs. It decides whether
// this process is traced, and writes its samples.
#include "common/malloc/recorder.h"

#include "common/trace/marker.h"
#include "common/trace/sampler.h"
#include "profiler/preload/protocol.h"
#include "profiler/preload/table.h"
#include "profiler/preload/unwind.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MAX_FRAMES = 256, HEAP_INTERVAL = 20000 }; // the latter in microseconds

unsigned recorder_epoch = 1;
_Thread_local bool recorder_is_inside;
AddressFilter recorder_filter;

static struct {
    pthread_mutex_t lock;
    bool has_started;
    double rate;
    pid_t pid;
    bool *is_own; // a child finds it false, which saves asking for the pid; or NULL
    char folder[PATH_MAX - 32], path[PATH_MAX], executable[PATH_MAX];
    SharedWriter *shared; // NULL unless this process writes a trace
    uint64_t clock_offset, next_heap_time;
    AddressTable live, codes;
    uint32_t code_count, thread_count;
} recorder = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local uint32_t thread_number; // plus one

static uint64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static uint64_t time_now(void) {
    return read_clock(CLOCK_MONOTONIC) + recorder.clock_offset;
}

// No descriptor stays open: the program may close or reuse any that it does not know.
static bool append_packet(void *context, const uint8_t *bytes, size_t length) {
    int file = open(context, O_WRONLY | O_APPEND | O_CLOEXEC);
    bool written = file >= 0 && write(file, bytes, length) == (ssize_t)length;
    if (file >= 0)
        close(file);
    return written;
}

static size_t read_small_file(const char *path, char *text, size_t room) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file >= 0 ? read(file, text, room - 1) : 0;
    if (file >= 0)
        close(file);
    text[MAX(length, 0)] = '\0';
    return (size_t)MAX(length, 0);
}

// Starting

static bool is_cria_program(void) {
    const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
    uintptr_t base = 0;
    for (size_t i = 0; i < getauxval(AT_PHNUM); i++) {
        if (segments[i].p_type == PT_PHDR)
            base = (uintptr_t)segments - segments[i].p_vaddr;
        if (segments[i].p_type == PT_NOTE &&
            trace_has_marker((const void *)(base + segments[i].p_vaddr), segments[i].p_memsz))
            return true;
    }
    return false;
}

static bool is_chosen(void) {
    const char *only = getenv(PRELOAD_ONLY_PID);
    return *recorder.folder && (!only || strtol(only, NULL, 10) == getpid());
}

// After an exec, the files of the program that this process ran before are still there.
static void name_files(char *writer_path, size_t room) {
    snprintf(recorder.path, sizeof recorder.path, "%s/%d", recorder.folder, (int)recorder.pid);
    snprintf(writer_path, room, "%s" PRELOAD_WRITER_SUFFIX, recorder.path);
    unlink(recorder.path);
    unlink(writer_path);
}

static SharedWriter *create_files(void) {
    char writer_path[PATH_MAX + 16];
    name_files(writer_path, sizeof writer_path);
    int trace = open(recorder.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (trace < 0)
        return NULL;
    close(trace);
    int file = open(writer_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return NULL;
    // Space is claimed now: on a full disk, a store to a hole in a mapped file is a SIGBUS.
    void *memory =
        posix_fallocate(file, 0, sizeof(SharedWriter)) == 0
            ? mmap(NULL, sizeof(SharedWriter), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
            : MAP_FAILED;
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

static void mark_own_memory(void) {
    if (!recorder.is_own) {
        void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        recorder.is_own =
            page != MAP_FAILED && madvise(page, 1, MADV_WIPEONFORK) == 0 ? page : NULL;
    }
    if (recorder.is_own)
        *recorder.is_own = true;
}

static void start_trace(void) {
    static char command[TRACE_MAX_NAME];
    char host[HOST_NAME_MAX + 1] = "";
    recorder.pid = getpid();
    recorder.shared = is_chosen() && !is_cria_program() ? create_files() : NULL;
    if (!recorder.shared)
        return;
    mark_own_memory();
    size_t length = read_small_file("/proc/self/cmdline", command, sizeof command);
    for (size_t i = 0; i + 1 < length; i++)
        command[i] = command[i] ? command[i] : ' ';
    if (readlink("/proc/self/exe", recorder.executable, sizeof recorder.executable - 1) < 0)
        strcpy(recorder.executable, "??");
    gethostname(host, sizeof host - 1);
    recorder.clock_offset = read_clock(CLOCK_REALTIME) - read_clock(CLOCK_MONOTONIC);
    TraceInfo info = {.rate = recorder.rate,
                      .word_bits = sizeof(void *) * CHAR_BIT,
                      .pid = (uint64_t)recorder.pid,
                      .start_time = time_now(),
                      .executable = recorder.executable,
                      .host = host,
                      .flags = TRACE_MALLOC_ONLY,
                      .parent_pid = (uint64_t)getppid(),
                      .command = command};
    recorder.shared->busy = true;
    trace_writer_start(&recorder.shared->writer, &info, append_packet, recorder.path);
    recorder.shared->busy = false;
}

// The first call starts the trace.
static double rate_of_trace(void) {
    pthread_mutex_lock(&recorder.lock);
    if (!recorder.has_started) {
        recorder.has_started = true;
        const char *folder = getenv(PRELOAD_FOLDER);
        const char *rate = getenv(PRELOAD_RATE);
        if (folder && rate && sampler_parse_rate(rate, &recorder.rate))
            snprintf(recorder.folder, sizeof recorder.folder, "%s", folder);
        start_trace();
    }
    double rate = recorder.shared ? recorder.rate : 0;
    pthread_mutex_unlock(&recorder.lock);
    return rate;
}

// A sanitizer calls malloc before the C library's functions, which it wraps, can be used. Its
// program gets an empty trace, by which the report names it.
double recorder_rate(void) {
    extern const char sanitizer[] __asm__("__sanitizer_get_allocated_size") __attribute__((weak));
    return sanitizer ? 0 : rate_of_trace();
}

// A program of Cria's has a better tracer of its own, and only needs telling where to write.
static void hand_over(void) {
    char writer_path[PATH_MAX + 16];
    name_files(writer_path, sizeof writer_path);
    if (!getenv(PRELOAD_ONLY_PID))
        snprintf(recorder.path, sizeof recorder.path, "%s/%%p", recorder.folder);
    setenv("MEMTRACE", recorder.path, true);
    setenv("MEMTRACE_RATE", getenv(PRELOAD_RATE), true);
}

// Another thread may have held the lock at the fork, with the tables half changed: they are
// dropped unread, and their memory and the filter's counts with them only if the lock was free.
static void restart(void) {
    if (pthread_mutex_trylock(&recorder.lock) == 0) {
        for (size_t i = 0; i < recorder.live.capacity; i++)
            if (recorder.live.slots[i].address)
                filter_change(&recorder_filter, (void *)recorder.live.slots[i].address, -1);
        address_table_clear(&recorder.live);
        address_table_clear(&recorder.codes);
    }
    recorder.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    recorder.live = recorder.codes = (AddressTable){0};
    recorder.code_count = recorder.thread_count = thread_number = 0;
    munmap(recorder.shared, sizeof(SharedWriter));
    start_trace();
    recorder_epoch = recorder.shared ? recorder_epoch + 1 : 0;
}

// The child of a fork inherits no live samples.
static void restart_in_child(void) {
    int cause = errno;
    recorder_is_inside = true;
    if (recorder.shared)
        restart();
    recorder_is_inside = false;
    errno = cause;
}

// What cannot be done from inside malloc.
__attribute__((constructor)) static void finish_loading(void) {
    int cause = errno;
    recorder_is_inside = true;
    if (rate_of_trace() > 0)
        unwind_load();
    else if (is_chosen() && is_cria_program())
        hand_over();
    pthread_atfork(NULL, NULL, restart_in_child);
    recorder_is_inside = false;
    errno = cause;
}

// Events

// A child of _Fork or of a raw clone runs no fork handler, and shares its parent's writer.
static TraceWriter *begin_event(int *cancel_state) {
    if (!recorder.shared || !(recorder.is_own ? *recorder.is_own : getpid() == recorder.pid))
        return NULL;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, cancel_state);
    pthread_mutex_lock(&recorder.lock);
    recorder.shared->busy = true;
    return &recorder.shared->writer;
}

static void end_event(int cancel_state) {
    __atomic_store_n(&recorder.shared->busy, false, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&recorder.lock);
    pthread_setcancelstate(cancel_state, NULL);
}

static uint32_t code_of(TraceWriter *writer, void *address) {
    static char path[PATH_MAX];
    AddressSlot *known = address_table_find(&recorder.codes, (uintptr_t)address);
    if (known)
        return (uint32_t)known->number;
    char *call = (char *)address - 1;
    Module module = {"<unknown>", 0};
    TraceFrame frame = {.file = module.path};
    if (unwind_find_module(call, &module))
        frame.file = !*module.path                                        ? recorder.executable
                     : *module.path != '/' && realpath(module.path, path) ? path
                                                                          : module.path;
    char offset[24] = "";
    char *digits = offset + sizeof offset - 1;
    for (uintptr_t rest = (uintptr_t)call - module.base; rest; rest /= 16)
        *--digits = "0123456789abcdef"[rest % 16];
    frame.function = digits;
    trace_write_location(writer, ++recorder.code_count, &frame, 1, NULL);
    address_table_add(&recorder.codes, (uintptr_t)address, recorder.code_count);
    return recorder.code_count;
}

static void note_resident_size(TraceWriter *writer, uint64_t time) {
    char text[128];
    if (time < recorder.next_heap_time || !read_small_file("/proc/self/statm", text, sizeof text))
        return;
    recorder.next_heap_time = time + HEAP_INTERVAL;
    uint64_t pages = strtoull(text + strcspn(text, " "), NULL, 10);
    trace_write_heap(writer, time, &(TraceHeap){.resident_bytes = pages * getauxval(AT_PAGESZ)});
}

static void forget_block(TraceWriter *writer, void *block) {
    AddressSlot *slot = address_table_find(&recorder.live, (uintptr_t)block);
    if (!slot)
        return;
    trace_write_collect(writer, time_now(), slot->number);
    address_table_remove(&recorder.live, slot);
    filter_change(&recorder_filter, block, -1);
}

void recorder_allocated(void *block, size_t size, uint64_t samples, void *caller) {
    static uint32_t stack[MAX_FRAMES];
    void *addresses[MAX_FRAMES];
    if (!recorder.shared)
        return;
    size_t depth = unwind_stack(caller, addresses, MAX_FRAMES);
    int cancel_state;
    TraceWriter *writer = begin_event(&cancel_state);
    if (!writer)
        return;
    forget_block(writer, block); // its last owner was freed unseen, by a signal handler perhaps
    for (size_t i = 0; i < depth; i++)
        stack[depth - 1 - i] = code_of(writer, addresses[i]);
    if (!thread_number)
        thread_number = ++recorder.thread_count;
    uint64_t time = time_now();
    note_resident_size(writer, time);
    trace_write_thread(writer, thread_number - 1);
    uint64_t id = trace_write_malloc(writer, time, size, samples, stack, depth);
    if (address_table_add(&recorder.live, (uintptr_t)block, id))
        filter_change(&recorder_filter, block, 1);
    end_event(cancel_state);
}

void recorder_freed(void *block) {
    int cancel_state;
    TraceWriter *writer = begin_event(&cancel_state);
    if (!writer)
        return;
    forget_block(writer, block);
    end_event(cancel_state);
}

void recorder_forget_addresses(void) {
    int cancel_state;
    if (!begin_event(&cancel_state))
        return;
    address_table_clear(&recorder.codes);
    end_event(cancel_state);
}
