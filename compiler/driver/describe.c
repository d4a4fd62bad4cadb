// Says what compiled files hold. dune reads the lists of imports, so those have OCaml's layout.
#include "compiler/driver/build.h"
#include "compiler/driver/files.h"
#include "compiler/unit/saved_core.h"
#include "compiler/unit/saved_signature.h"

#include <inttypes.h>

static void print_imports(UnitImport own, const UnitImportVec *imports) {
    printf("Interfaces imported:\n\t%032" PRIx64 "\t%s\n", own.digest, own.unit.name->text);
    VEC_EACH (import, imports)
        printf("\t%032" PRIx64 "\t%s\n", import->digest, import->unit.name->text);
}

static void describe_implementation(Build *build, Part part) {
    const Implementation *unit = implementation_read(&build->store, &build->arena, part);
    printf("Unit name: %s\n", unit->unit.name->text);
    print_imports((UnitImport){unit->unit, unit->digest}, &unit->imports);
    puts("Implementations imported:");
    VEC_EACH (need, &unit->needs)
        printf("\t--------------------------------\t%s\n", need->unit.name->text);
    VEC_EACH (member, &unit->members)
        printf("Packed: %s\n", member->name->text);
    printf("Force link: %s\n", unit->link_all ? "YES" : "no");
}

static void describe_part(Build *build, Part part) {
    if (part_kind(&build->store, part) != PART_INTERFACE) {
        describe_implementation(build, part);
        return;
    }
    Interface interface = interface_read_summary(&build->store, part);
    printf("Unit name: %s\n", interface.unit.name->text);
    print_imports((UnitImport){interface.unit, interface.digest}, &interface.imports);
}

static void print_list(const char *title, const TextVec *texts) {
    fputs(title, stdout);
    VEC_EACH (text, texts)
        printf(" %s", *text);
    putchar('\n');
}

static bool describe(Build *build) {
    VEC_EACH (path, &build->request->units) {
        Part file = file_map(build, *path);
        printf("File %s\n", *path);
        if (!part_is_archive(file)) {
            describe_part(build, file);
            continue;
        }
        Archive archive = archive_read(&build->store, file);
        print_list("Extra C object files:", &archive.c_libraries);
        print_list("Extra C options:", &archive.c_options);
        VEC_EACH (member, &archive.members)
            describe_part(build, member->part);
    }
    return true;
}

bool driver_describe(const BuildRequest *request) {
    return build_run(request, NULL, describe);
}
