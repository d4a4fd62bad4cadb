#include "profiler/preload/unwind.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { LOW_DESCRIPTORS = 120, MOST_OWN_FRAMES = 8 };

static int (*unw_backtrace)(void **addresses, int room);

static int (*next_sigprocmask)(int how, const sigset_t *set, sigset_t *old);

// libunwind blocks and unblocks all signals twice for each address that is new to it, which is most
// of its cost in a large program. So they stay blocked from its first request to the end of a
// stack.
static _Thread_local struct {
    bool is_unwinding, has_blocked;
    sigset_t program_mask;
} thread;

// Or else a signal handler of the program's is calling.
static bool is_in_libunwind(void *address) {
    Module module;
    return unwind_find_module(address, &module) && strstr(module.path, "/libunwind");
}

__attribute__((visibility("default"))) int sigprocmask(int how, const sigset_t *set,
                                                       sigset_t *oset) {
    if (thread.has_blocked)
        return 0;
    if (thread.is_unwinding && how == SIG_SETMASK && is_in_libunwind(__builtin_return_address(0))) {
        thread.has_blocked = pthread_sigmask(how, set, &thread.program_mask) == 0;
        return 0;
    }
    if (next_sigprocmask)
        return next_sigprocmask(how, set, oset);
    int failure = pthread_sigmask(how, set, oset);
    errno = failure ? failure : errno;
    return failure ? -1 : 0;
}

__attribute__((constructor)) static void find_sigprocmask(void) {
    next_sigprocmask = dlsym(RTLD_NEXT, "sigprocmask");
}

void unwind_load(void) {
    // Debian's libunwind exports _Unwind_RaiseException: in the global scope, it would take over
    // C++ exceptions.
    void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
    int (*backtrace)(void **, int) = library ? dlsym(library, "unw_backtrace") : NULL;
    if (!backtrace)
        return;
    // Its first use opens a pipe for good. Programs claim low descriptors by number, so those are
    // kept taken meanwhile.
    int taken[LOW_DESCRIPTORS];
    int count = 0;
    for (int next = open("/", O_PATH | O_CLOEXEC); next >= 0; next = dup(next)) {
        taken[count++] = next;
        if (count == LOW_DESCRIPTORS)
            break;
    }
    bool at_limit = count < LOW_DESCRIPTORS;
    for (int i = 0; at_limit && i < 2 && count > 0; i++)
        close(taken[--count]);
    void *address;
    backtrace(&address, 1);
    while (count > 0)
        close(taken[--count]);
    __atomic_store_n(&unw_backtrace, backtrace, __ATOMIC_RELEASE);
}

size_t unwind_stack(void *caller, void **addresses, size_t room) {
    int (*backtrace)(void **, int) = __atomic_load_n(&unw_backtrace, __ATOMIC_ACQUIRE);
    thread.is_unwinding = true;
    int count = backtrace ? backtrace(addresses, (int)room) : 0;
    thread.is_unwinding = false;
    if (thread.has_blocked) {
        thread.has_blocked = false;
        pthread_sigmask(SIG_SETMASK, &thread.program_mask, NULL);
    }
    for (int own = 0; own < count && own < MOST_OWN_FRAMES; own++) {
        if (addresses[own] == caller) {
            memmove(addresses, addresses + own, (size_t)(count - own) * sizeof *addresses);
            return (size_t)(count - own);
        }
    }
    addresses[0] = caller;
    return 1;
}

// Unlike dladdr, this takes no lock that a thread inside dlopen, and so inside malloc, could hold.
bool unwind_find_module(void *address, Module *module) {
    struct dl_find_object found;
    if (_dl_find_object(address, &found) != 0)
        return false;
    *module = (Module){found.dlfo_link_map->l_name, found.dlfo_link_map->l_addr};
    return true;
}
