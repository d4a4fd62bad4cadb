// The census: an exact count of the live blocks, by type and by holder, for `cria heap`.
#pragma once
#include "runtime/memprof/host/snapshot.h"

// The snapshot's result will be the lines that common/trace/control.h describes.
void census_start(Snapshot *snapshot);
