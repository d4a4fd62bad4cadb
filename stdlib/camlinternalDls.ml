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

let rec make_room store index =
  let slots = store.slots in
  if index >= Array.length slots then begin
    let larger = Array.make (max 8 (2 * index)) Unset in
    Array.blit slots 0 larger 0 (Array.length slots);
    if store.slots == slots then store.slots <- larger;
    make_room store index
  end

let write store index slot =
  make_room store index;
  store.slots.(index) <- slot

let set key v = write (current ()) key.index (Set (Obj.repr v))

let[@inline] read { slots } index = if index < Array.length slots then slots.(index) else Unset

(* Another thread of the domain may initialise the key meanwhile, and then the first to finish wins.
   Once there is room for the slot, no safe point comes between the test and the store. *)
let[@inline never] initialise key =
  let fresh = Sys.opaque_identity (Set (Obj.repr (key.initial ()))) and store = current () in
  make_room store key.index;
  let slots = store.slots in
  if slots.(key.index) == Unset then slots.(key.index) <- fresh;
  match slots.(key.index) with Set v -> Obj.obj v | Unset -> assert false

let get key = match read (current ()) key.index with Set v -> Obj.obj v | Unset -> initialise key

let prepare_child () =
  if not !has_spawned then begin
    set_domain_store main_store;
    has_spawned := true
  end;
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
