(* A service that leaks. It answers requests for as long as it runs, and should need little memory.

   cria build -o gateway examples/gateway.ml && ./gateway &
   cria heap $(pidof gateway) *)

type request = { id : int; client : string; body : string }
type gateway = { pending : (int, request) Hashtbl.t; mutable served : int }

let gateway = { pending = Hashtbl.create 64; served = 0 }

let receive id =
  let client = Printf.sprintf "client-%d.example.org" (id mod 20) in
  { id; client; body = string_of_int id ^ String.make 400 '.' }

let answer request = if request.id mod 4 = 0 then Error "timed out" else Ok request.body

let handle request =
  Hashtbl.replace gateway.pending request.id request;
  match answer request with
  | Ok _ -> Hashtbl.remove gateway.pending request.id; gateway.served <- gateway.served + 1
  | Error _ -> ()

let () =
  for id = 1 to max_int do
    handle (receive id);
    if id = 200_000 then print_endline "ready";
    if id > 200_000 && id mod 100 = 0 then Unix.sleepf 0.01
  done
