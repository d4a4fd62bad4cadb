// What a walk keeps in a block's cell (shadow.h): its route, above two bits.
#pragma once
#include "runtime/memprof/retainers/routes.h"
#include "runtime/memprof/retainers/shadow.h"

enum {
    CELL_FLAG_BITS = 2,
    CELL_IS_STALE = 2, // the blocks that it points to have not heard of its latest route
    CELL_AWAITED = 1,  // the whole cell, of a block with no route yet that an ephemeron needs
};

static inline RouteId cell_route_id(Cell cell) {
    return cell >> CELL_FLAG_BITS;
}

static inline const Route *cell_route(Cell cell) {
    return &routes.all.items[cell_route_id(cell)];
}

static inline const Naming *cell_naming(Cell cell) {
    return naming_at(cell_route(cell)->naming);
}
