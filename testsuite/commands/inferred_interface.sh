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
let outcome : (int, unit) result = Ok 1
type result = Hides of (int, unit) Stdlib.result
module Queue = struct let create () = Queue.create () end
let make () = Queue.create ()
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

# Menhir copies these types into a module of a library, which may not name that library. A unit that
# its library does not show under its own name keeps the long one.
# shellcheck source=testsuite/toolchain.sh
. "$TESTSUITE/toolchain.sh"
echo 'module Ast = Lang__Ast module Sub = Lang__Sub' >lang.ml
echo 'module Deep = Lang__Sub__Deep' >lang__Sub.ml
echo 'module Shown = Other__Shown module Renamed = Other__Inner' >other.ml
for unit in lang__Ast lang__Sub__Deep other__Shown other__Inner; do
  echo 'type t = C' >$unit.ml
done
ocamlc -c -no-alias-deps lang__Ast.ml lang__Sub__Deep.ml lang__Sub.ml lang.ml other__*.ml other.ml
echo 'let all = Ast.C, Sub.Deep.C, Other.Shown.C, Other.Renamed.C' >user.ml
prints 'val all : Ast.t * Sub.Deep.t * Other.Shown.t * Other__Inner.t' ocamlc -i -open Lang user.ml
