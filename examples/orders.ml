(* Prices orders and writes a receipt for each. It has one leak, and one line that churns:
   docs/profiling.adoc finds and fixes both. *)

type order = { item : int; quantity : int; placed_at : int }
type price = { net : int; tax : int; shipping : int; discount : int; total : int }

let prices : (_, price) Hashtbl.t = Hashtbl.create 1024

let work_out order =
  let net = order.quantity * (100 + order.item) in
  let tax = net / 5 and shipping = 400 and discount = net / 20 in
  { net; tax; shipping; discount; total = net + tax + shipping - discount }

let price_of order =
  let key = order in
  match Hashtbl.find_opt prices key with
  | Some price -> price
  | None ->
    let price = work_out order in
    Hashtbl.add prices key price;
    price

let lines = List.init 12 (fun i -> Printf.sprintf "line %d of the small print\n" i)

let receipt price =
  List.fold_left (fun text line -> text ^ line) (string_of_int price.total) lines

let () =
  let printed = ref 0 in
  for time = 1 to 500_000 do
    let item = time mod 50 and quantity = 1 + (time mod 3) in
    let order = { item; quantity; placed_at = time } in
    printed := !printed + String.length (receipt (price_of order))
  done;
  Printf.printf "%d bytes of receipts\n" !printed
