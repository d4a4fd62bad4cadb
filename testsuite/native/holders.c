// Leaves lists of 5 MB at exit, each held in another way, and three that are lost.
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

#ifdef __x86_64__
enum { WAITS_ARE_RESTARTED = 1 };
#else
enum { WAITS_ARE_RESTARTED = 0 };
#endif

typedef struct Node {
    struct Node *next, *previous;
    char payload[84];
} Node;

// Each function that makes a list is then a site of its own.
#define DEFINE_LIST(name)                                                                          \
    NOINLINE static Node *name(void) {                                                             \
        Node *head = NULL;                                                                         \
        for (int i = 0; i < 50000; i++) {                                                          \
            Node *node = calloc(1, sizeof(Node));                                                  \
            node->next = head;                                                                     \
            if (head)                                                                              \
                head->previous = node;                                                             \
            head = node;                                                                           \
        }                                                                                          \
        return head;                                                                               \
    }

DEFINE_LIST(in_global)
DEFINE_LIST(behind_large_block)
DEFINE_LIST(in_mapping)
DEFINE_LIST(in_waiting_thread)
DEFINE_LIST(lost_by_thread)
DEFINE_LIST(lost_by_main)
DEFINE_LIST(lost_with_owner)
DEFINE_LIST(under_coroutine)

char *volatile cache; // points into its node
static Node *volatile *volatile table;
static sem_t is_ready;

static void *hold_and_wait(void *unused) {
    Node *volatile list = in_waiting_thread();
    sem_post(&is_ready);
    epoll_wait(epoll_create(1), &(struct epoll_event){0}, 1, -1);
    if (list && WAITS_ARE_RESTARTED)
        abort();
    return unused;
}

static void *lose(void *unused) {
    Node *volatile list = lost_by_thread();
    return list ? unused : NULL;
}

// The allocator's cache still has the owner, and the owner its pointer.
NOINLINE static void free_only_the_owner(void) {
    Node *volatile *owner = malloc(40 * sizeof *owner);
    owner[20] = lost_with_owner();
    free((void *)owner);
}

// Each is held by the address of its last word, which is also that of the next block's header.
void *volatile last_link;

NOINLINE static void by_last_word(void) {
    enum { WORDS = 104 / sizeof(void *) + (sizeof(void *) == 4) };
    for (int i = 0; i < 50000; i++) {
        void **words = calloc(WORDS, sizeof *words);
        words[0] = last_link;
        last_link = &words[WORDS - 1];
    }
}

static void wait_for_ever(void) {
    sem_post(&is_ready);
    pause();
}

static void *hold_and_switch_stacks(void *unused) {
    static ucontext_t home, coroutine;
    static char stack[1 << 16];
    Node *volatile list = under_coroutine();
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&coroutine, wait_for_ever, 0);
    swapcontext(&home, &coroutine);
    return list ? unused : NULL;
}

int main(int argc, char **argv) {
    pthread_t waiter, loser;
    sem_init(&is_ready, 0, 0);
    pthread_create(&waiter, NULL, hold_and_wait, NULL);
    sem_wait(&is_ready);
    pthread_create(&loser, NULL, lose, NULL);
    pthread_join(loser, NULL);
    cache = in_global()->payload;
    table = calloc(1 << 17, sizeof *table);
    table[100000] = behind_large_block();
    Node *volatile *pages =
        mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *pages = in_mapping();
    by_last_word();
    free_only_the_owner();
    if (!lost_by_main())
        return 1;
    if (argc > 1 && strcmp(argv[1], "exit") == 0)
        exit(0);
    if (argc > 1 && strcmp(argv[1], "quick") == 0)
        quick_exit(0);
    if (argc > 1 && strcmp(argv[1], "coroutine") == 0)
        exit(pthread_create(&waiter, NULL, hold_and_switch_stacks, NULL) || sem_wait(&is_ready));
    if (argc > 1 && strcmp(argv[1], "interrupt") == 0 && signal(SIGINT, SIG_DFL) != SIG_ERR &&
        signal(SIGINT, SIG_DFL) == SIG_DFL)
        raise(SIGINT);
    if (argc > 1) {
        close(mkstemp(argv[1]));
        pause();
    }
    return 0;
}
