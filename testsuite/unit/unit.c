#include "testsuite/unit/unit.h"

#include "common/base/hash.h"

#include <stdlib.h>

enum { SECONDS_PER_TEST = 120 }; // stops a hang, and is no measure of speed

Suite *unit_suite_of(const char *name, const TTest *const *tests) {
    Suite *suite = suite_create(name);
    TCase *group = tcase_create(name);
    tcase_set_timeout(group, SECONDS_PER_TEST);
    for (; *tests; tests++)
        tcase_add_test(group, *tests);
    suite_add_tcase(suite, group);
    return suite;
}

uint64_t unit_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 32) ^ hash_scramble(*state);
}

int main(void) {
    SRunner *runner = srunner_create(unit_suite());
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner), run = srunner_ntests_run(runner);
    srunner_free(runner);
    return failed == 0 && run > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
