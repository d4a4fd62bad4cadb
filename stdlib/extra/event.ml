(* An event is flattened to a list of alternatives when a thread synchronises on it. If none can
   happen at once, the thread leaves an offer on each channel and sleeps until one is taken. One
   lock guards every channel. *)

type waiter = { woken : Condition.t; mutable chosen : int option }
type 'a offer = { waiter : waiter; index : int; cell : 'a option ref }
type 'a channel = { senders : 'a offer Queue.t; receivers : 'a offer Queue.t }

type 'a alternative = {
  attempt : unit -> bool;
  offer : waiter -> int -> unit;
  withdraw : unit -> unit;
  result : unit -> 'a;
}

type 'a event =
  | Single of (unit -> 'a alternative)
  | Choice of 'a event list
  | Guard of (unit -> 'a event)
  | On_abort of 'a event * (unit -> unit)

let lock = Mutex.create ()
let new_channel () = { senders = Queue.create (); receivers = Queue.create () }
let is_open offer = Option.is_none offer.waiter.chosen

let rec take_partner offers =
  match Queue.take_opt offers with
  | Some offer when not (is_open offer) -> take_partner offers
  | partner -> partner

let drop_closed offers =
  let kept = Queue.of_seq (Seq.filter is_open (Queue.to_seq offers)) in
  Queue.clear offers;
  Queue.transfer kept offers

let meeting ~own ~partners cell exchange result =
  let attempt () =
    match take_partner partners with
    | None -> false
    | Some partner ->
        exchange partner.cell;
        partner.waiter.chosen <- Some partner.index;
        Condition.signal partner.waiter.woken;
        true
  in
  let offer waiter index = Queue.add { waiter; index; cell } own in
  { attempt; offer; withdraw = (fun () -> drop_closed own); result }

let send channel message =
  Single
    (fun () ->
      let cell = ref (Some message) in
      meeting ~own:channel.senders ~partners:channel.receivers cell (fun theirs -> theirs := !cell) Fun.id)

let receive channel =
  Single
    (fun () ->
      let cell = ref None in
      meeting ~own:channel.receivers ~partners:channel.senders cell
        (fun theirs -> cell := !theirs)
        (fun () -> Option.get !cell))

let always result =
  let ready () = true in
  Single (fun () -> { attempt = ready; offer = (fun _ _ -> ()); withdraw = Fun.id; result = (fun () -> result) })

let choose events = Choice events
let guard make = Guard make
let wrap_abort event action = On_abort (event, action)

let rec wrap event f =
  match event with
  | Single make ->
      Single
        (fun () ->
          let inner = make () in
          { inner with result = (fun () -> f (inner.result ())) })
  | Choice events -> Choice (List.map (fun event -> wrap event f) events)
  | Guard make -> Guard (fun () -> wrap (make ()) f)
  | On_abort (event, action) -> On_abort (wrap event f, action)

(* Gives the alternatives, and each abort action with the range of them that it covers. *)
let flatten event =
  let alternatives = Dynarray.create () and aborts = ref [] in
  let rec add = function
    | Single make -> Dynarray.add_last alternatives (make ())
    | Choice events -> List.iter add events
    | Guard make -> add (make ())
    | On_abort (event, action) ->
        let first = Dynarray.length alternatives in
        add event;
        aborts := (first, Dynarray.length alternatives, action) :: !aborts
  in
  add event;
  (Dynarray.to_array alternatives, List.rev !aborts)

(* The search starts further along each time, so that no alternative starves. *)
let rotation = ref 0

let attempt_any alternatives =
  let count = Array.length alternatives in
  rotation := (!rotation + 1) land max_int;
  Seq.init count (fun i -> ((!rotation mod count) + i) mod count)
  |> Seq.find (fun i -> alternatives.(i).attempt ())

let await alternatives =
  let waiter = { woken = Condition.create (); chosen = None } in
  Array.iteri (fun index alternative -> alternative.offer waiter index) alternatives;
  while Option.is_none waiter.chosen do
    Condition.wait waiter.woken lock
  done;
  Array.iteri (fun i other -> if Some i <> waiter.chosen then other.withdraw ()) alternatives;
  waiter.chosen

let synchronise ~wait event =
  let alternatives, aborts = flatten event in
  let chosen =
    Mutex.protect lock (fun () ->
        match attempt_any alternatives with None when wait -> await alternatives | found -> found)
  in
  let index = Option.value chosen ~default:(-1) in
  List.iter (fun (first, limit, action) -> if index < first || index >= limit then action ()) aborts;
  Option.map (fun index -> alternatives.(index).result ()) chosen

let poll event = synchronise ~wait:false event
let sync event = Option.get (synchronise ~wait:true event)
let select events = sync (Choice events)
