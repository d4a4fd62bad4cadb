#include "runtime/gc/roots.h"
#include "runtime/core/program.h"
#include "runtime/core/signals.h"
#include "runtime/gc/finalisers.h"
#include "runtime/gc/observer.h"
#include <caml/roots.h>

// Sets of the addresses that C has registered. The third holds those of the second that may be
// young.
static WordMap plain_roots, generational_roots, young_roots;

void caml_register_global_root(value *root) {
    word_map_set(&plain_roots, (uintptr_t)root, 0);
}

void caml_remove_global_root(value *root) {
    word_map_remove(&plain_roots, (uintptr_t)root);
}

void caml_register_generational_global_root(value *root) {
    word_map_set(&generational_roots, (uintptr_t)root, 0);
    caml_modify_generational_global_root(root, *root);
}

void caml_modify_generational_global_root(value *root, value content) {
    *root = content;
    if (is_young_block(content))
        word_map_set(&young_roots, (uintptr_t)root, 0);
}

void caml_remove_generational_global_root(value *root) {
    word_map_remove(&generational_roots, (uintptr_t)root);
    word_map_remove(&young_roots, (uintptr_t)root);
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

void roots_scan_runtime(RootScope scope, RootVisitor *visit) {
    for (Thread *thread = thread_list; thread; thread = thread->next) {
        scan_locals(thread->local_roots, visit);
        for (size_t i = 0; i < THREAD_VALUE_COUNT; i++)
            visit(&thread->values[i]);
    }
    scan_set(&plain_roots, visit);
    if (caml_scan_roots_hook)
        caml_scan_roots_hook(visit_for_hook, scope == ROOTS_YOUNG ? SCANNING_ONLY_YOUNG_VALUES : 0,
                             &visit, (caml_domain_state *)this_mutator);
    signals_scan_roots(visit);
    finalisers_scan(scope, visit);
    if (scope == ROOTS_YOUNG) {
        scan_set(&young_roots, visit);
        word_map_free(&young_roots);
        return;
    }
    scan_set(&generational_roots, visit);
    if (heap_observer)
        heap_observer->scan_roots(visit);
}

void roots_scan(RootScope scope, RootVisitor *visit) {
    const Program *program = cria_process.program;
    // The remembered set has the top-level values that are young.
    if (scope == ROOTS_ALL)
        for (size_t i = 0; i < program->global_count; i++)
            visit(program_global(i));
    thread_park();
    for (Thread *thread = thread_list; thread; thread = thread->next)
        cria_engine->scan_stack(thread, scope, visit, NULL);
    roots_scan_runtime(scope, visit);
}
