#include "common/malloc/mappings.h"
#include "testsuite/unit/unit.h"

enum { START = 1 << 30, MB = 1 << 20, SAMPLE_BYTES = 1024 };

static TraceWriter writer;

static bool drop_packet(void *context, const uint8_t *bytes, size_t length) {
    (void)context, (void)bytes, (void)length;
    return true;
}

static size_t give_figure(void *resident, const MappingView *view) {
    (void)view;
    return *(size_t *)resident;
}

static void survey(Mappings *mappings, size_t resident) {
    mappings_measure(mappings, give_figure, &resident);
    mappings_commit(mappings, 0);
}

static void apply(Mappings *mappings, MappingVerb verb, size_t length, size_t resident) {
    MappingCall call = {verb, .start = START, .end = START + length, .resident = resident};
    mappings_apply(mappings, 0, &call, &(MappingStack){0, &(uint32_t){0}, 0});
}

START_TEST(pages_that_are_being_discarded_count_once) {
    TraceInfo info = {.rate = (double)sizeof(void *) / SAMPLE_BYTES,
                      .word_bits = 64,
                      .executable = "",
                      .host = "",
                      .parameters = "",
                      .context = "",
                      .command = ""};
    trace_writer_start(&writer, &info, drop_packet, NULL);
    Mappings *mappings = mappings_new(&writer, info.rate, 1);
    apply(mappings, MAPPING_MAP, 9 * MB, MAPPING_UNMEASURED);
    apply(mappings, MAPPING_DISCARD, 6 * MB, 6 * MB);
    survey(mappings, 9 * MB); // the kernel has yet to take them
    apply(mappings, MAPPING_DISCARDED, 6 * MB, MAPPING_UNMEASURED);
    survey(mappings, 3 * MB);
    ck_assert_uint_eq(writer.clock * SAMPLE_BYTES, 9 * MB);
    mappings_free(mappings);
}
END_TEST

Suite *unit_suite(void) {
    return unit_suite_of("mappings",
                         (const TTest *[]){pages_that_are_being_discarded_count_once, NULL});
}
