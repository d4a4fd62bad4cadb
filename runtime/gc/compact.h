// Compaction, which empties the last pages of the heap into the first.
#pragma once

// Needs an empty minor heap and a cycle that has just ended, so that every block is live.
void compact_heap(void);
