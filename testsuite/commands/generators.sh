# .mll and .mly files go through the generators on PATH. The ones here are stand-ins, which copy
# their input.
mkdir tools source
cat >tools/ocamllex <<'END'
#!/bin/sh
{ echo "# 1 \"$4\""; cat "$4"; echo "# 7 \"$3\""; echo 'let generated = __FILE__'; } >"$3"
END
cat >tools/ocamlyacc <<'END'
#!/bin/sh
grep -q let "$3" || { echo "no rule in $3" >&2; exit 1; }
cp "$3" "$2.ml"
echo 'val number : int' >"$2.mli"
END
chmod +x tools/*
echo 'let written = __FILE__' >source/lexer.mll
echo 'let number = 3' >source/parser.mly
echo 'let () = Printf.printf "%s %s %d" Lexer.written Lexer.generated Parser.number' >source/main.ml

[ "$(PATH=$PWD/tools:$PATH "$CRIA" run source)" = 'source/lexer.mll source/lexer.ml 3' ]
[ "$(find source -type f | wc -l)" = 3 ]

status=0
PATH=/nowhere "$CRIA" check source 2>message || status=$?
[ $status = 2 ]
grep 'source/lexer.mll needs ocamllex, which is not on PATH' message

# A generated file that lies beside its grammar will do, unless it is stale and can be remade.
echo 'let written, generated = "kept", "too"' >source/lexer.ml
[ "$(PATH=$PWD/tools:$PATH "$CRIA" run source)" = 'kept too 3' ]
touch -d '1 hour ago' source/lexer.ml
[ "$(PATH=$PWD/tools:$PATH "$CRIA" run source)" = 'source/lexer.mll source/lexer.ml 3' ]

# Menhir is told the types that it asks for.
cat >tools/menhir <<'END'
#!/bin/sh
grep -q let "$5" || { echo "menhir finds no rule in $5" >&2; exit 1; }
case $3 in
  --infer-write-query) cat "$5" >"$4" ;;
  *) cat "$5" >"$2.ml" && cp "$4" "$2.mli" ;;
esac
END
chmod +x tools/menhir
mkdir only_menhir
cp tools/menhir only_menhir
ln -s "$(command -v grep)" "$(command -v cat)" "$(command -v cp)" only_menhir
echo 'let pair = (1, "two")' >rules.mly
echo 'let () = print_string (snd Rules.pair)' >user.ml
[ "$(PATH=$PWD/only_menhir "$CRIA" run --bytecode rules.mly user.ml)" = two ]

# What ocamlyacc refuses goes to menhir, which has the last word.
echo '%%' >source/parser.mly
status=0
PATH=$PWD/tools:$PATH "$CRIA" check source 2>message || status=$?
[ $status = 2 ]
grep 'menhir finds no rule in source/parser.mly' message
