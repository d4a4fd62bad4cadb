# A stack too deep for a trace keeps both its ends, so the user's line is blamed for a recursion in
# the library, and stacks stay right as they cross the limit either way.
cat >deep.ml <<'ML'
let pairs = List.init 20_000 (fun i -> (i, i))
let[@inline never] unzip () = Sys.opaque_identity (List.split pairs)
let[@inline never] leaf n = Sys.opaque_identity (ref n)
let rec even n = if n = 0 then 0 else !(leaf n) + odd (n - 1) + !(leaf n) [@@inline never]
and odd n = 1 + Sys.opaque_identity (even (n - 1)) [@@inline never]
let () = ignore (unzip ()); print_int (even 4000)
ML

for flags in "" --bytecode; do
  "$CRIA" build $flags -o deep deep.ml
  MEMTRACE=deep.ctf MEMTRACE_RATE=1 ./deep >/dev/null
  "$CRIA" report --format json deep.ctf | python3 -c '
import json, sys
sites = json.load(sys.stdin)["user_sites"]
words = sum(s["samples"] for s in sites if (s["file"], s["line"]) == ("deep.ml", 2))
assert words >= 20_000 * 6, words'
  "$CRIA" report --format folded --focus Deep.leaf deep.ctf | python3 -c '
import sys
whole = set()
for line in sys.stdin:
    names = line.rsplit(" ", 1)[0].split(";")
    assert names[:2] == ["Deep", "Deep.even"] and names[-2:] == ["Deep.even", "Deep.leaf"], names[:2]
    assert all(a != b for a, b in zip(names, names[1:]))
    if "(frames left out)" in names:
        assert len(names) == 3000
    else:
        whole.add((len(names), int(line.rsplit(" ", 1)[1])))
assert whole == {(depth, 4) for depth in range(3, 3000, 2)}, len(whole)'
done
