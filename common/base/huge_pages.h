// Memory from the kernel, in huge pages where it has them: small ones would make page faults a
// third of a small compilation. Any thread may call these.
#pragma once
#include "common/base/macros.h"

enum { HUGE_PAGE_BYTES = 2 << 20 };

// Zeroed, and aligned to a huge page. The size is a multiple of the machine's small page.
void *huge_pages_map(size_t size);
void huge_pages_unmap(void *start, size_t size);

// Between these two, a process that grows large has another thread fault in the next few huge pages
// that it will map. It must not fork meanwhile.
void huge_pages_begin_foresight(void);
void huge_pages_end_foresight(void);
