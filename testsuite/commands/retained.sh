# What a census says that a path retains is what cutting it would free.
# shellcheck source=testsuite/running.sh
. "$TESTSUITE/running.sh"

"$CRIA" build -o graph "$TESTSUITE/census/graph.ml"
python3 "$TESTSUITE/census/oracle.py" "$CRIA" ./graph

# The program prints each path, after what Obj.reachable_words finds there.
cat >nest.ml <<'ML'
type session = { cache : (int, bytes) Hashtbl.t; history : bytes list }
type folder = { name : bytes; inside : folder list }
let session _ =
  let cache = Hashtbl.create 1 in
  for i = 1 to 50 do Hashtbl.add cache i (Bytes.create 300) done;
  { cache; history = List.init 40 (fun _ -> Bytes.create 100) }
let sessions = Hashtbl.of_seq (Seq.init 30 (fun i -> (i, session i)))
let queue = List.init 30 session
let rec folder n = { name = Bytes.create 200; inside = List.init n (fun _ -> folder (n - 1)) }
let top = folder 6
let tables = Hashtbl.of_seq (Seq.init 30 (fun i -> (i, (session i).cache)))
(* Each key is the data of another ephemeron, and they come in no order. *)
let key = ref 0
let chain =
  let keys = Array.init 3001 (fun i -> if i = 0 then key else ref i) in
  Array.init 3000 (fun i -> let i = i * 7 mod 3000 in Ephemeron.K1.make keys.(i) keys.(i + 1))
let tell path values =
  Printf.printf "%d %s\n" (8 * Seq.fold_left (fun n v -> n + Obj.reachable_words (Obj.repr v)) 0 values) path
let () =
  let table = "Hashtbl.t.data > [_] > Hashtbl.Cons.data" in
  tell ("Nest.sessions > " ^ table ^ " > Nest.session.cache") (Seq.map (fun s -> s.cache) (Hashtbl.to_seq_values sessions));
  tell ("Nest.sessions > " ^ table ^ " > Nest.session.cache > " ^ table)
    (Seq.concat_map (fun s -> Hashtbl.to_seq_values s.cache) (Hashtbl.to_seq_values sessions));
  tell "Nest.queue > list.head > Nest.session.history" (Seq.map (fun s -> s.history) (List.to_seq queue));
  tell "Nest.top > Nest.folder.inside > list.head" (List.to_seq top.inside);
  tell ("Nest.tables > " ^ table) (Hashtbl.to_seq_values tables);
  Printf.printf "%d Nest.key\n" (3001 * 16);
  print_endline "ready";
  ignore (In_channel.input_all stdin);
  ignore (Sys.opaque_identity (sessions, queue, top, tables, key, chain))
ML
"$CRIA" build -o nest nest.ml
start ./nest
"$CRIA" heap "$pid" --format json | python3 -c '
import json, sys
for holder in json.load(sys.stdin)["holders"]:
    print(holder["retained_bytes"], " > ".join(holder["path"]))' >holders
finish 0
[ "$(grep -vxFf holders said)" = ready ] || { cat said holders; exit 1; }
