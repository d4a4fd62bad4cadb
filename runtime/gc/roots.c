#include "runtime/gc/roots.h"
#include "runtime/core/program.h"
#include "runtime/core/signals.h"
#include "runtime/core/world.h"
#include "runtime/gc/finalisers.h"
#include "runtime/gc/observer.h"
#include <caml/roots.h>

// Sets of the addresses that C has registered. The third holds those of the second that may be
// young.
static WordMap plain_roots, generational_roots, young_roots;

void caml_register_global_root(value *root) {
    world_lock();
    word_map_set(&plain_roots, (uintptr_t)root, 0);
    world_unlock();
}

void caml_remove_global_root(value *root) {
    world_lock();
    word_map_remove(&plain_roots, (uintptr_t)root);
    world_unlock();
}

void caml_register_generational_global_root(value *root) {
    world_lock();
    word_map_set(&generational_roots, (uintptr_t)root, 0);
    caml_modify_generational_global_root(root, *root);
    world_unlock();
}

void caml_modify_generational_global_root(value *root, value content) {
    world_lock();
    *root = content;
    if (is_young_block(content))
        word_map_set(&young_roots, (uintptr_t)root, 0);
    world_unlock();
}

void caml_remove_generational_global_root(value *root) {
    world_lock();
    word_map_remove(&generational_roots, (uintptr_t)root);
    word_map_remove(&young_roots, (uintptr_t)root);
    world_unlock();
}

// Stubs often register a root, or a local array, that still holds 0.
static void visit_if_set(value *root, RootVisitor *visit) {
    if (*root != 0)
        visit(root);
}

static void scan_set(const WordMap *set, RootVisitor *visit) {
    for (size_t i = 0; i < set->capacity; i++)
        if (set->entries[i].key != 0)
            visit_if_set((value *)(uintptr_t)set->entries[i].key, visit);
}

static void scan_locals(const struct caml_root_group *group, RootVisitor *visit) {
    for (; group; group = group->older)
        for (size_t i = 0; i < group->array_count; i++)
            for (size_t j = 0; j < group->array_length; j++)
                visit_if_set(&group->arrays[i][j], visit);
}

scan_roots_hook caml_scan_roots_hook;

static void visit_for_hook(void *visit, value content CAMLunused, volatile value *root) {
    visit_if_set((value *)root, *(RootVisitor **)visit);
}

static void scan_thread(Thread *thread, RootVisitor *visit) {
    scan_locals(thread->local_roots, visit);
    for (size_t i = 0; i < THREAD_VALUE_COUNT; i++)
        visit(&thread->values[i]);
}

static void scan_domain(Domain *domain, RootVisitor *visit) {
    for (size_t i = 0; i < DOMAIN_VALUE_COUNT; i++)
        visit(&domain->values[i]);
}

static void scan_process(RootScope scope, RootVisitor *visit) {
    scan_set(&plain_roots, visit);
    scan_set(scope == ROOTS_YOUNG ? &young_roots : &generational_roots, visit);
    if (caml_scan_roots_hook)
        caml_scan_roots_hook(visit_for_hook, scope == ROOTS_YOUNG ? SCANNING_ONLY_YOUNG_VALUES : 0,
                             &visit, (caml_domain_state *)this_mutator);
    signals_scan_roots(visit);
    finalisers_scan(scope, visit);
}

void roots_scan_young_of_domain(RootVisitor *visit) {
    Domain *domain = domain_self();
    for (Thread *thread = thread_list; thread; thread = thread->next) {
        if (thread->domain == domain) {
            cria_engine->scan_stack(thread, ROOTS_YOUNG, visit, NULL);
            scan_thread(thread, visit);
        }
    }
    scan_domain(domain, visit);
    cria_engine->scan_young_continuations(domain, visit);
}

void roots_scan_young_of_process(RootVisitor *visit) {
    scan_process(ROOTS_YOUNG, visit);
    word_map_free(&young_roots);
}

void roots_scan_runtime(RootVisitor *visit) {
    for (Thread *thread = thread_list; thread; thread = thread->next)
        scan_thread(thread, visit);
    EACH_DOMAIN (domain)
        scan_domain(domain, visit);
    scan_process(ROOTS_ALL, visit);
    if (heap_observer)
        heap_observer->scan_roots(visit);
}

void roots_scan(RootVisitor *visit) {
    CAMLassert(world_is_stopped());
    for (size_t i = 0; i < cria_process.program->global_count; i++)
        visit(program_global(i));
    thread_park();
    for (Thread *thread = thread_list; thread; thread = thread->next)
        cria_engine->scan_stack(thread, ROOTS_ALL, visit, NULL);
    roots_scan_runtime(visit);
}
