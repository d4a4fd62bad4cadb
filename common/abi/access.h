// Access tracking. Before a load or a store, code built with --track-access tests the block's byte
// of cria_access_filter. If that is not 0, it makes a call to C that allocates nothing:
//
//     cria_note_access(block, offset, length, manner)
//
// The last three are tagged integers. The manner is ACCESS_UNIT times the bytes that the other two
// count in, or 0 for the whole block; plus ACCESS_WRITES for a write.
#pragma once

#define ACCESS_FILTER_BYTES (1 << 20)
#define ACCESS_FILTER_SHIFT 4 // a block's byte is at its address shifted by this, modulo the size

#define ACCESS_WRITES 1
#define ACCESS_UNIT 2
