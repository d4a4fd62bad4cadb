// Access tracking. Before a load or a store, code built with --track-access tests the block's byte
// of cria_access_filter, and if that is not 0 it calls cria_note_access, which is no safe point.
//
// On amd64 the call takes the block in r10 and the access in r11, and preserves all but those two
// and the flags. It needs no stack alignment.
#pragma once

#define ACCESS_FILTER_BYTES (1 << 20)
#define ACCESS_FILTER_SHIFT 4 // a block's byte is at its address shifted by this, modulo the size

// An access is one word: the offset in bytes, then the width in bytes, then 1 for a write.
#define ACCESS_WIDTH_SHIFT 1
#define ACCESS_OFFSET_SHIFT 6
