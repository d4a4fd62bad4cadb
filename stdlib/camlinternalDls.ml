(* Each domain has a store, with a slot for each key. The runtime keeps a pointer to it, but is not
   asked until a second domain exists. *)

type slot = Unset | Set of Obj.t
type store = { mutable slots : slot array }
type 'a key = { index : int; initial : unit -> 'a }
type heirloom = Heirloom : 'a key * ('a -> 'a) -> heirloom

external domain_store : unit -> store = "%dls_get"
external set_domain_store : store -> unit = "caml_domain_dls_set" [@@noalloc]

let main_store = { slots = [||] }
let has_spawned = ref false
let key_count = Atomic.make 0
let heirlooms : heirloom list Atomic.t = Atomic.make []
let[@inline] current () = if !has_spawned then domain_store () else main_store
let is_main_domain () = current () == main_store

let rec add_heirloom heirloom =
  let earlier = Atomic.get heirlooms in
  if not (Atomic.compare_and_set heirlooms earlier (heirloom :: earlier)) then add_heirloom heirloom

let new_key ?split_from_parent initial =
  let key = { index = Atomic.fetch_and_add key_count 1; initial } in
  (match split_from_parent with Some split -> add_heirloom (Heirloom (key, split)) | None -> ());
  key

let rec write store index slot =
  let slots = store.slots in
  if index < Array.length slots then slots.(index) <- slot
  else begin
    let larger = Array.make ((2 * index) + 8) Unset in
    Array.blit slots 0 larger 0 (Array.length slots);
    if store.slots == slots then store.slots <- larger;
    write store index slot
  end

let set key v = write (current ()) key.index (Set (Obj.repr v))

let[@inline never] initialise key =
  let v = key.initial () in
  set key v;
  v

let get key =
  let { slots } = current () in
  match if key.index < Array.length slots then slots.(key.index) else Unset with
  | Set v -> Obj.obj v
  | Unset -> initialise key

let prepare_child () =
  if not !has_spawned then set_domain_store main_store;
  has_spawned := true;
  let store = { slots = [||] } in
  let bequeath (Heirloom (key, split)) = write store key.index (Set (Obj.repr (split (get key)))) in
  List.iter bequeath (Atomic.get heirlooms);
  fun () -> set_domain_store store

let exit_actions : (unit -> unit) list key = new_key (fun () -> [])

let rec run_at_exit () =
  match get exit_actions with
  | [] -> ()
  | action :: earlier ->
      set exit_actions earlier;
      action ();
      run_at_exit ()

let at_exit action =
  do_domain_local_at_exit := run_at_exit;
  set exit_actions (action :: get exit_actions)
