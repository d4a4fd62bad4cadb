// Folded stacks, as flame graph tools read them: "outer;inner samples".
#include "profiler/analysis/call_tree.h"
#include "profiler/output/report.h"

#include <math.h>
#include <stdlib.h>

void report_folded(Profile *profile, const ReportOptions *options, FILE *out) {
    // The format has no escapes, so a name must lose what would split it.
    CallTree tree = call_tree_build(profile, (CallTreeOptions){options->metric, false, ";:\n \r "});
    double sample_bytes = INFINITY; // merged traces count in the samples of the finest
    VEC_EACH (process, &profile->processes)
        sample_bytes = MIN(sample_bytes, (*process)->sample_bytes);
    Name *path = array_resize(NULL, tree.nodes.count, sizeof(Name));
    for (uint32_t leaf = 1; leaf < tree.nodes.count && !ferror(out); leaf++) {
        if (tree.bytes[leaf] == 0)
            continue;
        size_t depth = 0;
        for (uint32_t node = leaf; node; node = tree.nodes.items[node].first)
            path[depth++] = tree.names[node];
        while (depth-- > 0) {
            fwrite_unlocked(path[depth]->text, 1, path[depth]->length, out);
            fputc_unlocked(depth ? ';' : ' ', out);
        }
        fprintf(out, "%.0f\n", tree.bytes[leaf] / sample_bytes);
    }
    free(path);
    call_tree_free(&tree);
}
