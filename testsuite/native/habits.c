// Things that correct programs do, and that a profiler inside them could trip over. The argument
// names one. Each ends by leaking 10 MB in `leak`, and exits with 0 if all went as it does alone.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum { LARGE = 1 << 20, NOBODY = 65534 };

static void *volatile sink;

static void require(int condition) {
    if (!condition)
        _exit(1);
}

NOINLINE static void leak(void) {
    for (int i = 0; i < 1000; i++)
        sink = malloc(10000);
}

// More events than any buffer holds.
NOINLINE static void *churn(void *rounds) {
    for (long i = 0; i < (long)rounds; i++) {
        void *volatile block = malloc(LARGE / 10);
        free(block);
    }
    return NULL;
}

static void leak_in_child(void) {
    int status;
    pid_t child = fork();
    if (child == 0) {
        leak();
        _exit(0);
    }
    require(waitpid(child, &status, 0) == child && status == 0);
}

NOINLINE static void allocate_under(int frames) {
    volatile char frame[5000];
    frame[0] = 0;
    if (frames)
        allocate_under(frames - 1);
    else
        churn((void *)10);
    frame[1] = frame[0];
}

static void reuse_descriptors(void) {
    enum { FILES = 250 };
    closefrom(3);
    for (int i = 0; i < FILES; i++)
        require(memfd_create("file", 0) == 3 + i);
    allocate_under(20);
    struct stat status;
    for (int file = 3; file < 3 + FILES; file++)
        require(fstat(file, &status) == 0 && status.st_size == 0);
    leak();
}

// Only root can do the last two.
static void give_up_everything(void) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    mkdir("jail", 0700);
    require(getuid() != 0 || chroot("jail") != 0 || setuid(NOBODY) == 0);
    churn((void *)5000);
    leak_in_child();
}

static void run_on_small_stack(void) {
    enum { GUARD = 1 << 16, STACK = 2048 };
    static ucontext_t home, coroutine;
    free(sink = malloc(1)); // the loader's lazy binding needs more
    char *pages = mmap(NULL, 2 * GUARD, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, GUARD, PROT_NONE);
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = pages + GUARD, .ss_size = STACK};
    coroutine.uc_link = &home;
    makecontext(&coroutine, leak, 0);
    swapcontext(&home, &coroutine);
}

static int allocate_in_thread(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)info, (void)size, (void)unused;
    pthread_t thread;
    pthread_create(&thread, NULL, churn, (void *)10);
    pthread_join(thread, NULL);
    return 1;
}

static void hold_the_loaders_lock(void) {
    dl_iterate_phdr(allocate_in_thread, NULL);
    leak();
}

// Unloading makes the profiler forget what it knows of stacks, so this thread is often learning.
static void *load_and_allocate(void *unused) {
    for (;;) {
        void *library = dlopen("libz.so.1", RTLD_NOW);
        void *(*open_stream)(int, const char *) = dlsym(library, "gzdopen");
        int (*close_stream)(void *) = dlsym(library, "gzclose");
        close_stream(open_stream(open("/dev/null", O_RDONLY), "r"));
        dlclose(library);
        allocate_under(3);
    }
    return unused;
}

static void fork_among_threads(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, load_and_allocate, NULL);
    for (int i = 0; i < 20; i++) {
        int status;
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            _exit(churn((void *)3) != NULL);
        }
        require(waitpid(child, &status, 0) == child && status == 0);
    }
    leak();
    _exit(0);
}

static void on_signal(int number) {
    (void)number;
    leak();
    sink = NULL;
}

static void allocate_in_handler(void) {
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    sink = NULL;
}

static void outlive_the_profiler(void) {
    close(creat("ready", 0600));
    while (access("killed", F_OK) != 0)
        usleep(10000);
    churn((void *)20000);
    close(creat("finished", 0600));
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } habits[] = {{"descriptors", reuse_descriptors}, {"jail", give_up_everything},
                  {"stack", run_on_small_stack},      {"loader", hold_the_loaders_lock},
                  {"fork", fork_among_threads},       {"handler", allocate_in_handler},
                  {"outlive", outlive_the_profiler}};
    alarm(120);
    for (size_t i = 0; argc == 2 && i < sizeof habits / sizeof *habits; i++) {
        if (strcmp(argv[1], habits[i].name) == 0) {
            habits[i].run();
            return 0;
        }
    }
    return 2;
}
