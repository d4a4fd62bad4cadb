# cria heap, on programs that were started with no variable set.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
# shellcheck source=testsuite/running.sh
. "$TESTSUITE/running.sh"

# counts EXPRESSION: it is true of the census `c` in census.json. retained(STEP...) and typed(NAME)
# give the bytes of a holder and the blocks of a type, and `told` has what the program printed.
counts() {
  python3 -c '
import json, sys
c = json.load(open("census.json"))
told = {name: int(n) for name, n in (line.split() for line in open("said") if " " in line)}
retained = lambda *path: sum(h["retained_bytes"] for h in c["holders"] if h["path"] == list(path))
typed = lambda name: sum(t["blocks"] for t in c["types"] if t["name"] == name)
sys.exit(None if eval(f"({sys.argv[1]})") else f"false: {sys.argv[1]}\n{c}")' "$1"
}

cat >shop.ml <<'ML'
type item = { id : int; label : string }
type server = { mutable replies : bytes list; mutable name : string }
type ring = { mutable next : ring; mutable previous : ring; load : int array }
type stored = Leaf | Fork of stored * (item * float) * stored
let items = Array.init 20_000 (fun id -> { id; label = Printf.sprintf "secret-%03d" (id mod 100) })
let server = { replies = List.init 1000 (fun _ -> Bytes.create 990); name = "" }
let servers = Queue.create ()
let () = Queue.add server servers
let recent = Array.init 500 (fun _ -> Bytes.create 990)
let archive = Array.copy recent
let ring =
  let rec first = { next = first; previous = first; load = Array.make 1 0 } in
  for _ = 1 to 2000 do
    let fresh = { next = first; previous = first.previous; load = Array.make 20 0 } in
    first.previous.next <- fresh;
    first.previous <- fresh
  done;
  first
let rec tree n = if n = 0 then Leaf else Fork (tree (n - 1), ({ id = n; label = string_of_int n }, float n), tree (n - 1))
let loaded : stored = Marshal.from_string (Marshal.to_string (tree 11) []) 0
let hidden : Obj.t Lazy.t = Lazy.from_fun (Marshal.from_string (Marshal.to_string (List.init 3000 Fun.id) []) 0 |> Sys.opaque_identity |> Fun.const)
let pending = Hashtbl.create 16
let tell name value = Printf.printf "%s %d\n" name (8 * Obj.reachable_words (Obj.repr value))

let[@inline never] serve () =
  let local = List.init 10_000 Fun.id in
  Sys.set_signal Sys.sigchld (Signal_handle (fun _ -> print_endline "SIGCHLD"));
  tell "ring" ring; tell "loaded" loaded; tell "local" local; tell "items" items;
  print_endline "ready";
  ignore (Unix.select [ Unix.stdin ] [] [] (-1.));
  ignore (read_line ());
  for i = 1 to 5000 do Hashtbl.add pending i (Bytes.create 200) done;
  print_endline "grown";
  ignore (Unix.select [ Unix.stdin ] [] [] (-1.));
  (try ignore (Unix.waitpid [ WNOHANG ] (-1)); print_endline "child" with Unix.Unix_error (ECHILD, _, _) -> ());
  ignore (Sys.opaque_identity (local, server, servers, recent, archive, ring, loaded, items))
let () = serve ()
ML

for engine in '' --bytecode; do
  "$CRIA" build ${engine:+"$engine"} -o shop shop.ml
  start ./shop
  "$CRIA" heap "$pid" --format json -o census.json
  counts 'all(retained(f"Shop.{root}") == told[root] for root in ["ring", "loaded", "items"])'
  counts 'retained("Shop.serve") == told["local"]'
  # A field retains what it holds, though no root retains its record.
  counts 'retained("Shop.server") == 0 and retained("Shop.server", "Shop.server.replies") == 1024000'
  counts '{"roots": ["Shop.archive", "Shop.recent"], "bytes": 500000} in c["shared"]'
  counts 'retained("Shop.recent") == 4008'
  # Marshal's blocks have no shapes, so these types come from the fields that hold them.
  counts 'typed("Shop.stored") == typed("Shop.item * float") == 2047 and typed("Shop.item") == 22047'
  counts 'typed("(like a tuple)") >= 3000' # where no field has a type, nothing is claimed
  counts 'sum(t["bytes"] for t in c["types"]) == c["live_bytes"]'
  counts 'sum(c["memory"].values()) == 2 * c["memory"]["resident_bytes"] > 0'
  counts '[c["duplicates"][0][key] for key in ["type", "saving_bytes"]] == ["string", 19900 * 24 + 2036 * 16]'
  exits 0 "$CRIA" heap "$pid"
  says 'Shop.server > Shop.server.replies'
  if grep -q secret out census.json; then exit 1; fi

  ask grown
  "$CRIA" heap "$pid" --format json -o later.json
  exits 1 "$CRIA" diff census.json later.json --fail-above 10
  head -n 1 out | grep -q 'grew.*Shop.pending'
  exits 0 "$CRIA" diff census.json later.json --fail-above 100
  exits 0 "$CRIA" diff later.json census.json --fail-above 0 --format json

  "$CRIA" attach "$pid" --seconds 0.1 --rate 0.01 -o shop.ctf >/dev/null
  holds "near(r['live_at_end_bytes'], $(grep -m 1 -oP '"live_bytes": *\K\d+' later.json))" shop.ctf
  holds 'any(s.get("retained_by", [""])[0] == "Shop.items" for s in r["user_sites"])' shop.ctf

  # It saw no EINTR, no signal and no child.
  finish 0
  [ "$(grep -v ' ' said | xargs)" = "ready grown" ]
done

refuses 'compares only with another' diff census.json shop.ctf
sed 's/"format_version": *1/"format_version": 2/' census.json >newer.json
refuses 'later release' diff census.json newer.json
refuses 'no such process' heap "$pid"
refuses 'not a program that Cria built' heap $$
refuses 'a census is written as' heap $$ --format svg

# Short of address space, the census is given up and the program lives on.
cat >full.ml <<'ML'
let kept = Array.init 60_000 (fun _ -> Bytes.create 1000)
let () = print_endline "ready"; ignore (In_channel.input_all stdin); ignore (Sys.opaque_identity kept)
ML
"$CRIA" build -o full full.ml
start ./full
"$CRIA" heap "$pid" | grep 'Full.kept retains 61' >/dev/null
prlimit --pid "$pid" --as=$(($(cut -d ' ' -f 1 "/proc/$pid/statm") * $(getconf PAGESIZE) + 1000000))
refuses 'too little memory' heap "$pid"
finish 0
