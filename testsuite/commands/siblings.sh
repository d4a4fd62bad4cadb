# Naming one file finds the modules that it uses beside it, and no others.
mkdir tools
echo 'let () = print_string "base " let one = 1 module Inner = struct let two = 2 end' >tools/base.ml
echo 'val three : Kind.t' >tools/Middle.mli
echo 'open Base let three = one + Inner.two' >tools/Middle.ml
echo 'type t = int' >tools/kind.mli
echo 'let () = List.iter print_int [ Middle.three ]' >tools/main.ml
for stranger in inner list other; do echo 'let () = exit 1' >tools/$stranger.ml; done

"$CRIA" build tools/main.ml
[ "$(./main)" = 'base 3' ]
