# Which code a profile counts as a dependency's, and that its sources outlive its build.
# shellcheck source=testsuite/toolchain.sh
. "$TESTSUITE/toolchain.sh"

# put FILE LINE...
put() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >"$1"
}

# library FOLDER NAME [FIELD]
library() {
  put "$1/dune" "(library (name $2) ${3-})"
  put "$1/$2.ml" 'let[@inline never] make n =' "  Array.make n \"in $2\"" \
    'let never_called () = Memtrace.trace_if_requested ()'
}

# blamed PROGRAM: the places that its report blames, for a large array each, most bytes first.
blamed() {
  MEMTRACE=t.ctf MEMTRACE_RATE=1 "$1"
  "$CRIA" report --format json t.ctf | python3 -c '
import json, sys
sites = [site for site in json.load(sys.stdin)["user_sites"] if site["allocated_bytes"] >= 80_000]
sites.sort(key=lambda site: -site["allocated_bytes"])
print(*(site["file"].split("/")[-1] + ":" + str(site["line"]) for site in sites))'
}

export OCAMLPATH=$PWD/installed/lib
put package/dune-project '(lang dune 2.9)'
put package/store.opam ''
library package/deep/src store '(public_name store.core)'
(cd package && dune build -p store @install && dune install --prefix "$OLDPWD/installed" 2>/dev/null)
rm -r package

put app/dune-project '(lang dune 2.9)'
put app/dune '(vendored_dirs third*) (subdir more (vendored_dirs *))' \
  '(executable (name main) (libraries store.core copied nested quiet))'
library app/third_party/copied/src copied
library app/more/nested nested
library app/quiet quiet '(flags -w -a -alert -all)'
put app/main.ml 'let a = Store.make 40_000' 'let b = Copied.make 30_000' 'let c = Nested.make 20_000' \
  'let d = Quiet.make 10_000' 'let () = ignore (Sys.opaque_identity (a, b, c, d))'
(cd app && dune build --root . ./main.exe && cp _build/default/main.exe ..)
prints 'main.ml:1 main.ml:2 main.ml:3 quiet.ml:2' blamed ./main.exe
"$CRIA" report --show Store t.ctf | grep -F 'Array.make n "in store"'
"$CRIA" report --show Store --format html -o page.html t.ctf
grep -c 'in store' page.html

# A project is not installed merely because it has the META file that it would install.
library own mine
touch own/META
put own/main.ml 'let _ = Sys.opaque_identity (Mine.make 10_000)'
(cd own && ocamlopt -a mine.ml -o mine.cmxa && ocamlopt "$PWD/mine.cmxa" main.ml -o ../inside)
prints mine.ml:2 blamed ./inside
ocamlopt "$PWD/own/mine.cmxa" own/main.cmx -o outside
prints main.ml:1 blamed ./outside
