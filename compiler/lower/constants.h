// Equal constants of one unit are one block, as in ocamlopt. `==` and Marshal show that.
#pragma once
#include "compiler/lower/lowerer.h"

// `constant` is new static data, whose own parts are shared already.
Core *constant_share(Lowerer *lower, Core *constant);
