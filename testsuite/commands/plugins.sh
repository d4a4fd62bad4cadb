# Dynlink, natively and in bytecode. The messages are OCaml 5.3's, but for the causes of "error
# loading shared library". Its native code reports a missing unit as one of those.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
# shellcheck source=testsuite/running.sh
. "$TESTSUITE/running.sh"
"$CRIA" toolchain tc >/dev/null
PATH=$PWD/tc/bin:$PATH
cp "$TESTSUITE"/plugins/* .
echo 'let () = failwith "no"' >failing.ml
echo 'let () = ignore Host.file' >early.ml
echo 'external absent : int -> int = "plugin_absent" let _ = absent 1' >lacking.ml
ocamlc -c triple.c negate.c
ar rcs libstubs.a triple.o negate.o
plugins=(first second third hoard failing early lacking)
ocamlc -I +unix -I +str -I +dynlink -c api.ml host.ml "${plugins[@]/%/.ml}"

# Each unit is a plugin, in the form that $extension names.
make_plugin() {
    local stubs=()
    [ "$1" != second ] || stubs=(-cclib -lstubs)
    if [ "$extension" = cma ]; then
        ocamlc -a "$1.cmo" "${stubs[@]}" -o "$1.cma"
    else
        ocamlopt -c -I +unix -I +str "$1.ml"
        ocamlopt -shared "$1.cmx" "${stubs[@]}" -o "$1.cmxs"
    fi
}

prints() { ./host "$@" | sed "s|$PWD/||g" | diff - <(cat <&3); } 3<&0

try_loading() {
    for name in "${plugins[@]}"; do make_plugin "$name"; done
    prints load:first unsafe load:second load:third act marshal units load:first <<END
first starts, in first.ml
second sees 2, and C gives 42
third calls the C of second: -7
library: 4 45 2.50 f00
exceptions: stopped by first
collections: 200010000
effects: 42
arities: 120212
marshalled: 37
First Second Third
The module \`First' is already loaded (either by the main program or a previously-dynlinked library)
END
    prints unsafe private:first private:first load:second units load:failing load:early \
        prohibit:Api load:first <<END
first starts, in first.ml
first starts, in first.ml
no implementation available for First

execution of module initializers in the shared library failed: Failure("no")
error while linking early.$extension.
The module \`Host' is not yet initialized
no implementation available for Api
END

    # A profile has the plugin's lines, types and holders, after those of another plugin.
    MEMTRACE=t.ctf MEMTRACE_RATE=1e-3 ./host load:first load:hoard >/dev/null
    holds 'r["user_sites"][0]["file"] == "hoard.ml" and r["user_sites"][0]["line"] == 7
      and near(r["user_sites"][0]["allocated_bytes"], 16e6)' t.ctf
    "$CRIA" report t.ctf >out
    says 'Hoard.entries'
    says 'entry.payload'
    says 'float array'
    start ./host load:first load:hoard wait
    "$CRIA" heap --format json "$pid" >census.json
    finish 0
    python3 -c '
import json
holders = json.load(open("census.json"))["holders"]
assert any(h["path"] == ["Hoard.entries"] and h["retained_bytes"] > 16e6 for h in holders), holders'

    ./host load:first backtrace:failing >out
    says 'Failing in file "failing.ml", line 1'

    # What was compiled against another interface.
    mkdir other
    echo 'let twice = 2' >other/api.ml
    echo 'let () = print_int Api.twice' >other/stale.ml
    (cd other && ocamlc -c api.ml stale.ml && make_plugin stale)
    prints load:other/stale <<<'interface mismatch on Api'
    rm -r other
}

extension=cma
CRIA_RUNTIME=debug ocamlc -I +dynlink dynlink.cma api.cmo host.cmo -o host
try_loading
prints file:first.cmo load:second unsafe load:lacking file:api.ml <<'END'
first starts, in first.ml
this object file uses unsafe features
error while linking lacking.cma.
The external function `plugin_absent' is not available
api.ml is not an object file
END

[ "$(ocamlopt -config-var native_dynlink)" = true ] || exit 0
extension=cmxs
CRIA_RUNTIME=debug ocamlopt -I +dynlink dynlink.cmxa api.ml host.ml -o host
try_loading
head -c 5000 first.cmxs >short.cmxs
{ head -c 100 first.cmxs && printf '?!' && tail -c +103 first.cmxs; } >damaged.cmxs
ocamlc -shared first.cmo -o byte.cmxs
./host load:{absent,short,damaged,byte,lacking} file:tc/lib/ocaml/unix/unix.cmxs load:first |
    sed "s|^error loading shared library: Failure(\"$PWD/\(.*\)\")|\1|" >out
diff out - <<'END'
absent.cmxs: No such file or directory
short.cmxs: it is no plugin of Cria's, or was cut short or stripped
damaged.cmxs: it is damaged; build it again
byte.cmxs: it is bytecode, and this program is native code
lacking.cmxs: undefined symbol: plugin_absent
first starts, in first.ml
END
