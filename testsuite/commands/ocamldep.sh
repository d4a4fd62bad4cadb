# ocamldep and ocamlmklib. What is expected here is what OCaml 5.3's print.
"$CRIA" toolchain tools
PATH=$PWD/tools/bin:$PATH

mkdir lib
echo 'val v : Types.t' >lib/low.mli
echo 'let v = 1' >lib/low.ml
echo 'type t = int' >lib/types.mli
echo 'module L = Low let w = List.length []' >middle.ml
echo 'module Own = struct end open Own let () = ignore (Middle.w, Low.v)' >main.ml
echo 'module Short = Middle module Unused = Low' >names.ml
echo 'let _ = Short.w' >user.ml

diff <(ocamldep -modules middle.ml main.ml absent.ml) - <<'END'
main.ml: Low Middle
middle.ml: List Low
END
diff <(ocamldep -I lib main.ml lib/low.ml lib/low.mli) - <<'END'
lib/low.cmo : \
    lib/low.cmi
lib/low.cmx : \
    lib/low.cmi
lib/low.cmi : \
    lib/types.cmi
main.cmo : \
    middle.cmo \
    lib/low.cmi
main.cmx : \
    middle.cmx \
    lib/low.cmx
END
[ "$(ocamldep -all -native -one-line main.ml)" = \
  'main.cmx main.o main.cmi : middle.cmi middle.cmx main.ml' ]
[ "$(ocamldep -sort main.ml middle.ml lib/low.ml)" = 'lib/low.ml middle.ml main.ml ' ]
[ "$(ocamldep -modules -as-map middle.ml)" = 'middle.ml: List' ]
printf '%s\n' -map names.ml -open Names user.ml >arguments
[ "$(ocamldep -modules -args arguments)" = 'user.ml: Middle Names' ]
[ "$(ocamldep -modules -pp 'sed s/Short/Long/' user.ml)" = 'user.ml: Long' ]

echo 'let x = Main.x )' >lib/low.ml
if ocamldep -modules lib/low.ml 2>message; then false; fi
grep 'Syntax error' message
[ "$(ocamldep -modules -allow-approx lib/low.ml)" = 'lib/low.ml: Main' ]
echo 'let x = Main.x' >lib/low.ml
if ocamldep -sort main.ml lib/low.ml 2>message; then false; fi
grep cycle message

# An archive from ocamlmklib brings its stubs and their libraries, on both back ends.
echo '#include <caml/alloc.h>
#include <math.h>
value root(value x) { return caml_copy_double(cbrt(Double_val(x))); }' >root_stubs.c
echo 'external root : float -> float = "root"' >root.ml
echo 'let () = print_float (Root.root 27.)' >use_root.ml
ocamlc -c root_stubs.c root.ml
ocamlopt -c root.ml
ocamlmklib -o root root_stubs.o root.cmo root.cmx -lm
mkdir stubs
mv root.* libroot.a dllroot.so stubs
ocamlopt -I stubs root.cmxa use_root.ml -o native
nm --dynamic native | grep ' T root$'
ocamlc -I stubs root.cma use_root.ml -o bytecode
[ "$(./native) $(ocamlrun -I stubs bytecode)" = '3. 3.' ]
# Dune names no folder in a bytecode link.
ocamlc stubs/root.cma use_root.cmo -o bytecode
[ "$(./bytecode)" = 3. ]

# ocamlfind passes on only the flags that the help lists.
for flag in -l -L -R; do ocamlmklib -help | grep -E "^  $flag <"; done
ocamlmklib -v -o root root_stubs.o -l m -L /opt/lib | grep -F -- '-L/opt/lib -Wl,-rpath,/opt/lib -lm'

# A Makefile that makes documentation finishes, and loses none that it came with.
mkdir pages
ocamldoc -html -t 'The title' -d pages use_root.ml 2>message
grep 'makes no documentation' message pages/index.html
echo kept >pages/index.html
ocamldoc -html -d pages use_root.ml
[ "$(<pages/index.html)" = kept ]
