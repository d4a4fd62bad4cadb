// Watches jemalloc, mimalloc and tcmalloc where the interposer cannot stand in for them: inside the
// executable, or under their own names. `cria` finds their entry points in the symbol tables, and
// the first instructions of each become a jump to a wrapper here.
#pragma once

// While the program starts. If an allocator cannot be watched, `cria` is told why.
void hooks_install(void);
