# `ocaml` runs scripts, and obeys their directives.
"$CRIA" toolchain tools
PATH=$PWD/tools/bin:$PATH

mkdir 'my scripts' parts
echo 'let twice x = 2 * x' >parts/helpers.ml
echo 'let greeting = __FILE__' >'my scripts/beside.ml'
cat >'my scripts/main.ml' <<'END'
#!/usr/bin/env ocaml
#use "topfind"
#require "str"
#directory "parts";;
#mod_use "helpers.ml"
#use "beside.ml"
let () = Hashtbl.add Toploop.directive_table "noop" (Toploop.Directive_string ignore)
type t = A let first = A type t = B of int let second = B 2
let weak = ref [];;
Printf.printf "%s %d %s %d\n" greeting (Helpers.twice 21)
  (Str.global_replace (Str.regexp "o") "0" (String.concat "," (Array.to_list Sys.argv))) __LINE__;;
exit 3
END
status=0
ocaml 'my scripts/main.ml' one -I two >output || status=$?
[ $status = 3 ]
[ "$(cat output)" = 'my scripts/beside.ml 42 my scripts/main.ml,0ne,-I,tw0 11' ]

# Loading an archive starts all of it.
echo 'let () = print_string "started "' >quiet.ml
ocamlc -a -o quiet.cma quiet.ml
[ "$(echo '#load "quiet.cma";; print_int Sys.word_size;; #quit;; exit 1' | ocaml -stdin)" = 'started 64' ]

[ "$(ocaml -e 'print_string Sys.executable_name')" = "$(realpath tools)/bin/ocaml" ]

# refuses TEXT PHRASES
refuses() {
  local status=0
  echo "$2" >bad.ml
  ocaml bad.ml 2>message || status=$?
  [ $status = 2 ]
  grep -F -- "$1" message
}
refuses '1 | let x = 1 + "two"' 'let x = 1 + "two"'
refuses 'cannot obey #trace' '#trace print_int'
refuses 'Cannot find the file absent.ml' '#use "absent.ml"'
refuses 'uses itself' '#use "bad.ml"'
if ocaml </dev/null 2>message; then false; fi
grep 'no interactive toplevel' message
