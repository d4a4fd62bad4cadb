#!/bin/bash
# What `cria check -i` prints is an interface that the implementation matches.
set -eu

cat >shapes.ml <<'END'
type nonrec 'a option = 'a option list
type _ tag = Int : int tag | Pair : { left : 'a tag; right : 'b tag } -> ('a * 'b) tag
exception Bad of string
external root : float -> float = "caml_sqrt_float" "sqrt" [@@unboxed] [@@noalloc]
let ( +! ) a b = a + b
let \#let = 1
module type SIZED = sig type +'a t val size : 'a t -> int end
module Twice (S : SIZED) = struct let size x = 2 * S.size x end
module L = List
class ['a] box ?(label = "") (content : 'a) = object (self)
  method content = content
  method same = print_string label; self
end
END

"$CRIA" check -i shapes.ml >inferred
grep -Fx 'val ( +! ) : int -> int -> int' inferred
grep -Fx 'module L = List' inferred
grep -Fx "  method same : 'self" inferred
mkdir both
cp shapes.ml both/
cp inferred both/shapes.mli
"$CRIA" check both

# The interface is really read: one wrong line makes the check fail.
echo 'val missing : int' >>both/shapes.mli
if "$CRIA" check both 2>errors; then exit 1; fi
grep -F 'The value missing is required but not provided' errors
