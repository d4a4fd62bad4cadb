// Several of OCaml's primitives are one function under two names.
#pragma once

#define ALIAS_OF(function) __attribute__((alias(#function)))
