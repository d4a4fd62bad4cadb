// Mutexes, condition variables and latches. Each is a custom block that points to the system's.
#include "runtime/prims/sync.h"
#include "runtime/core/world.h"
#include <caml/alloc.h>
#include <caml/custom.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/signals.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

static void *object_of(value block) {
    return *(void **)Data_custom_val(block);
}

static void free_object(value block) {
    free(object_of(block));
}

static int compare_objects(value left, value right) {
    uintptr_t a = (uintptr_t)object_of(left), b = (uintptr_t)object_of(right);
    return (a > b) - (a < b);
}

static intnat hash_object(value block) {
    return (intnat)object_of(block);
}

static const struct custom_operations mutex_operations = {"_mutex", free_object, compare_objects,
                                                          hash_object};
static const struct custom_operations condition_operations = {"_condition", free_object,
                                                              compare_objects, hash_object};

static value wrap(const struct custom_operations *operations, void *object) {
    value block = caml_alloc_custom(operations, sizeof object, 0, 1);
    *(void **)Data_custom_val(block) = object;
    return block;
}

static value check(int error, const char *function) {
    if (error != 0)
        caml_raise_sys_error(caml_alloc_sprintf("%s: %s", function, strerror(error)));
    return Val_unit;
}

value caml_ml_mutex_new(value unit CAMLunused) {
    pthread_mutex_t *mutex = caml_stat_alloc(sizeof(pthread_mutex_t));
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return wrap(&mutex_operations, mutex);
}

value caml_ml_mutex_try_lock(value mutex) {
    return Val_bool(pthread_mutex_trylock(object_of(mutex)) == 0);
}

// Another domain mostly lets go sooner than this one could sleep and be woken. The waits double,
// since each try takes the mutex out of the holder's cache.
static bool lock_without_sleeping(pthread_mutex_t *mutex) {
    enum { FIRST_WAIT = 4, LONGEST_WAIT = 128 };
    for (unsigned wait = FIRST_WAIT; pthread_mutex_trylock(mutex) != 0; wait *= 2) {
        if (!world_is_parallel || wait > LONGEST_WAIT)
            return false;
        for (unsigned i = 0; i < wait; i++)
            world_relax();
    }
    return true;
}

value caml_ml_mutex_lock(value block) {
    pthread_mutex_t *mutex = object_of(block);
    if (lock_without_sleeping(mutex))
        return Val_unit;
    CAMLparam1(block);
    caml_enter_blocking_section();
    int error = pthread_mutex_lock(mutex);
    caml_leave_blocking_section();
    CAMLreturn(check(error, "Mutex.lock"));
}

value caml_ml_mutex_unlock(value mutex) {
    return check(pthread_mutex_unlock(object_of(mutex)), "Mutex.unlock");
}

value caml_ml_condition_new(value unit CAMLunused) {
    pthread_cond_t *condition = caml_stat_alloc(sizeof(pthread_cond_t));
    pthread_cond_init(condition, NULL);
    return wrap(&condition_operations, condition);
}

value caml_ml_condition_wait(value condition_block, value mutex_block) {
    CAMLparam2(condition_block, mutex_block);
    pthread_cond_t *condition = object_of(condition_block);
    pthread_mutex_t *mutex = object_of(mutex_block);
    caml_enter_blocking_section();
    int error = pthread_cond_wait(condition, mutex);
    caml_leave_blocking_section();
    CAMLreturn(check(error, "Condition.wait"));
}

value caml_ml_condition_signal(value condition) {
    return check(pthread_cond_signal(object_of(condition)), "Condition.signal");
}

value caml_ml_condition_broadcast(value condition) {
    return check(pthread_cond_broadcast(object_of(condition)), "Condition.broadcast");
}

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t opened;
    bool is_open;
} Latch;

value cria_latch_create(value unit CAMLunused) {
    static const struct custom_operations operations = {"_latch", free_object, compare_objects,
                                                        hash_object};
    Latch *latch = caml_stat_alloc(sizeof *latch);
    *latch = (Latch){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    return wrap(&operations, latch);
}

void latch_open(value block) {
    Latch *latch = object_of(block);
    pthread_mutex_lock(&latch->mutex);
    latch->is_open = true;
    pthread_cond_broadcast(&latch->opened);
    pthread_mutex_unlock(&latch->mutex);
}

value cria_latch_wait(value block) {
    CAMLparam1(block);
    Latch *latch = object_of(block);
    caml_enter_blocking_section();
    pthread_mutex_lock(&latch->mutex);
    while (!latch->is_open)
        pthread_cond_wait(&latch->opened, &latch->mutex);
    pthread_mutex_unlock(&latch->mutex);
    caml_leave_blocking_section();
    CAMLreturn(Val_unit);
}
