// Facts about the target, which OCaml keeps in three headers.
#pragma once
#include "config.h"
