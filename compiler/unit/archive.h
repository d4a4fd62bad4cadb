// A .cma or .cmxa file, which are the same: an index, then whole parts. A link reads the index, and
// only the members that it needs. Cria's own library is an archive with interfaces in it too.
#pragma once
#include "compiler/unit/wire.h"

typedef struct {
    Name name;
    PartKind kind;
    bool link_all;
    uint64_t digest;
    Part part;
} ArchiveMember;

typedef struct {
    VEC(ArchiveMember) members;
    TextVec c_options, c_libraries; // the words of -ccopt and -cclib
} Archive;

void archive_write(UnitStore *store, const Archive *archive, Buffer *out);

// Tells by the first bytes.
bool part_is_archive(Part file);

// The result lies in the store's arena, and refers to the file.
Archive archive_read(UnitStore *store, Part file);
