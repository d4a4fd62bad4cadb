# Reports count what is reachable, and give one finding for each cause, with the right advice.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"

# profiled NAME [OPTION...]: the program comes on standard input.
profiled() {
  cat >"$1.ml"
  exits 0 "$CRIA" profile -o "$1.ctf" "${@:2}" "$1.ml"
}
kinds='[f["kind"] for f in r["findings"]]'

# Garbage makes no peak: neither pages that die at once, nor entries that a small ring replaces.
profiled garbage <<'ML'
let base = Array.init 100_000 (fun _ -> Bytes.create 280)
let[@inline never] page () = Bytes.create 11_000
let[@inline never] entry () = Bytes.create 190
let ring = Array.init 20_000 (fun _ -> entry ())
let () = for _ = 1 to 10_000 do ignore (Sys.opaque_identity (page ())) done
let () = for i = 1 to 600_000 do ring.(i mod 20_000) <- entry () done
ML
holds 'total("live_at_peak_bytes", "page") < 1e6 and total("live_at_peak_bytes", "entry") < 8e6
  and near(r["peak_live_bytes"], 35e6) and not r["peak_includes_garbage"]' garbage.ctf
holds "set($kinds) == {'churn'}" garbage.ctf
holds 'near(r["memory"]["live_bytes"], 34.6e6) and r["collector"]["share"] > 0 and
  abs(2 * r["memory"]["resident_bytes"] - sum(r["memory"].values())) < 20' garbage.ctf

# A ring is full at every moment, however seldom the collector looks. Its setting makes the peak.
OCAMLRUNPARAM=o=900 profiled ring --rate 3e-4 <<'ML'
let ring = Array.make 100_000 Bytes.empty
let () = for i = 1 to 3_000_000 do ring.(i mod 100_000) <- Bytes.create 150 done
ML
holds 'near(r["peak_live_bytes"], 17.5e6) and "space_overhead under 900" in r["headline"] and
  "not space" not in r["findings"][0]["evidence"]' ring.ctf
holds 'min(itertools.dropwhile(lambda live: live < 14e6, (p["live_bytes"] for p in r["timeline"]))) > 12e6' ring.ctf

# Nor does a store double when it is filled and then replaced at random, with no marking between.
OCAMLRUNPARAM=o=900 profiled store --rate 3e-4 <<'ML'
let store = Array.make 100_000 Bytes.empty
let () = for i = 0 to 299_999 do store.(if i < 100_000 then i else Random.int 100_000) <- Bytes.create 150 done
ML
holds 'near(r["peak_live_bytes"], 17.5e6)' store.ctf

# A phase counts in full, though it ends between two markings. It was not growing.
profiled phase <<'ML'
let[@inline never] build () = List.length (List.init 200_000 (fun _ -> Bytes.create 200))
let () = ignore (build ()); for _ = 1 to 50_000 do ignore (Sys.opaque_identity (Bytes.create 200)) done
ML
holds "near(r['peak_live_bytes'], 48e6) and 'growing' not in $kinds
  and r['findings'][0]['kind'] == 'peak' and r['findings'][0]['roots']" phase.ctf

# Six sites under one table are one leak, which comes before any amount of churn.
profiled six <<'ML'
type server = { config : bytes; replies : (int, bytes list) Hashtbl.t }
let server = { config = Bytes.create 3_000_000; replies = Hashtbl.create 65536 }
let () = for i = 1 to 20_000 do
    let a = Bytes.create 40 in
    let b = Bytes.create 40 in
    let c = Bytes.create 40 in
    let d = Bytes.create 40 in
    Hashtbl.add server.replies i [ a; b; c; d ];
    for _ = 1 to 40 do ignore (Sys.opaque_identity (Bytes.create 1900)) done
  done
ML
says 'Six.server.replies holds'
holds "$kinds == ['growing', 'churn'] and len(r['findings'][0]['user_sites']) >= 6
  and r['findings'][0]['advice'].startswith('Bound Six.server.replies or')
  and near(r['findings'][0]['retained_bytes'], 7.6e6)" six.ctf

# Every root that must let go is named, and two structures that grow are two findings.
profiled roots <<'ML'
let by_id = Hashtbl.create 16 and log = Queue.create () and other = ref []
let () = for i = 1 to 10_000 do
    let b = Bytes.create 1000 in Hashtbl.add by_id i b; Queue.add b log;
    other := Bytes.create 500 :: !other
  done
ML
holds "[sorted(f['roots']) for f in r['findings']] == [['Roots.by_id', 'Roots.log'], ['Roots.other']]
  and all(root in r['findings'][0]['advice'] for root in r['findings'][0]['roots'])" roots.ctf

# Another name for the same table is no second holder.
profiled alias <<'ML'
let table = Hashtbl.create 16
let handles = [| table |]
let () = for i = 1 to 10_000 do Hashtbl.add (Sys.opaque_identity handles).(0) i (Bytes.create 1000) done
ML
holds "len(r['findings'][0]['roots']) == 1 and 'also' not in r['findings'][0]['advice']" alias.ctf

# What grows has the user's name, whichever containers lie under it. Resident memory has all of it.
profiled nested --rate 1e-3 <<'ML'
type state = { mutable undo : (int * bytes Stack.t array) option }
let app = { undo = Some (0, [| Stack.create () |]) }
let () = for _ = 1 to 200_000 do Stack.push (Bytes.create 100) (snd (Option.get app.undo)).(0) done
ML
holds "r['findings'][0]['advice'].startswith('Bound Nested.state.undo (under Nested.app) or')
  and near(r['memory']['live_bytes'], 27.2e6)" nested.ctf

# A buffer grows, whichever of two calls finds it full.
profiled text <<'ML'
let log = Buffer.create 16
let[@inline never] early () = Buffer.add_string log "request received"
let[@inline never] late () = Buffer.add_string log "request served\n"
let () = for i = 1 to 500_000 do if i < 200_000 then early () else late () done
ML
holds "$kinds == ['growing'] and r['findings'][0]['advice'].startswith('Empty or bound Text.log,')" text.ctf

# A walk saw this array as a local variable, but by the end it is a top-level value.
profiled filled <<'ML'
let kept = Array.init 100_000 (fun _ -> Bytes.create 300)
ML
holds "'local' not in r['findings'][0]['advice'] and r['findings'][0]['roots'] == ['Filled.kept']" filled.ctf

# What grows is the chain, not the queue of one entry that leads to it.
profiled chain <<'ML'
type promise = { mutable waiter : (unit -> unit) option }
let ready = Queue.create ()
let () = Queue.add { waiter = None } ready
let () = for _ = 1 to 200_000 do
    let before = (Queue.take ready).waiter in
    Queue.add { waiter = Some (fun () -> Option.iter (fun k -> k ()) before) } ready
  done
ML
holds "r['findings'][0]['advice'].startswith('Closures pile up in Chain.promise.waiter')" chain.ctf

# Where the collector's setting or a stack makes the peak, that is the headline.
OCAMLRUNPARAM=s=12M profiled setting <<'ML'
let () = for _ = 1 to 150_000 do ignore (Sys.opaque_identity (Bytes.create 1000)) done
ML
says "is the minor heap, so the collector's setting makes the peak"

# Callers to a depth, a wrapper, and library code that is shown.
profiled wrapped --depth 3 <<'ML'
let[@inline never] make n = Sys.opaque_identity (List.init n succ)
let[@inline never] first () = ignore (make 300_000)
let[@inline never] second () = ignore (make 200_000)
let[@inline never] third () = ignore (make 100_000)
let[@inline never] outer () = first (); second (); third (); ignore (Sys.opaque_identity 0)
let () = outer ()
ML
exits 0 "$CRIA" report --metric allocated --depth 2 wrapped.ctf
tr -s ' \n' '  ' <out | grep -Eq 'callers [0-9]+% wrapped.ml:2 Wrapped.first [0-9]+% wrapped.ml:5 Wrapped.outer [0-9]+% wrapped.ml:3'
says "--hide 'Wrapped.make' blames them"
holds 'r["user_sites"][0]["name"].startswith("List.")' --show '^List\.' wrapped.ctf

# The floats and strings inside what C returns have their own types.
profiled parts --rate 1e-2 <<'ML'
let times = List.init 20_000 (fun _ -> Obj.field (Obj.repr (Unix.stat ".")) 10)
let words : string list = Marshal.from_string (Marshal.to_string (List.init 9999 string_of_int) []) 0
ML
holds '{"float", "string"} <= {t["name"] for t in r["types"] if t["live_at_end_bytes"] > 1e5}
  and not any(t["live_at_end_bytes"] for t in r["types"] if t["name"] == "Unix.stats")' parts.ctf
