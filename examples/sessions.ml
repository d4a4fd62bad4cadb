(* A server that leaks. It keeps a session for each visitor and an audit trail of requests.
   Sessions expire, so their memory levels off; nothing ever trims the trail.

   cria profile examples/sessions.ml *)

type session = { visitor : int; mutable requests : int }
type entry = { time : int; who : int; path : string; status : int; sent : int }

let sessions : (int, session) Hashtbl.t = Hashtbl.create 1024
let audit_trail : entry Queue.t = Queue.create ()
let session_limit = 5_000
let pages = [| "/"; "/search"; "/basket"; "/checkout" |]

let session_of visitor =
  match Hashtbl.find_opt sessions visitor with
  | Some session -> session
  | None ->
    let session = { visitor; requests = 0 } in
    Hashtbl.replace sessions visitor session;
    Hashtbl.remove sessions (visitor - session_limit);
    session

let render session path = "<h1>" ^ path ^ "</h1><p>visit " ^ string_of_int session.requests

let audit time session path body =
  Queue.add { time; who = session.visitor; path; status = 200; sent = String.length body } audit_trail

let handle time =
  let session = session_of (time / 10) and path = pages.(time mod Array.length pages) in
  session.requests <- session.requests + 1;
  audit time session path (render session path)

let () =
  let requests = 1_500_000 in
  for time = 1 to requests do
    handle time
  done;
  Printf.printf "served %d requests\n" requests
