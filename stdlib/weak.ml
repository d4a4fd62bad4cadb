type !'a t

external allocate : int -> 'a t = "caml_weak_create"
external read : 'a t -> int -> 'a option = "caml_weak_get"
external read_copy : 'a t -> int -> 'a option = "caml_weak_get_copy"
external is_full : 'a t -> int -> bool = "caml_weak_check"
external store : 'a t -> int -> 'a -> unit = "caml_ephe_set_key"
external erase : 'a t -> int -> unit = "caml_ephe_unset_key"
external move : 'a t -> int -> 'a t -> int -> int -> unit = "caml_weak_blit"

(* A weak array is an ephemeron without data. *)
let length (cells : 'a t) = Obj.Ephemeron.length (Obj.magic cells)

let create count =
  if count < 0 || count > Obj.Ephemeron.max_ephe_length then invalid_arg "Weak.create";
  allocate count

let checked cells i caller = if i >= 0 && i < length cells then i else invalid_arg caller
let is_slice cells pos len = pos >= 0 && len >= 0 && pos <= length cells - len
let get cells i = read cells (checked cells i "Weak.get")
let get_copy cells i = read_copy cells (checked cells i "Weak.get_copy")
let check cells i = is_full cells (checked cells i "Weak.check")

let set cells i content =
  let i = checked cells i "Weak.set" in
  match content with Some v -> store cells i v | None -> erase cells i

let fill cells pos len content =
  if not (is_slice cells pos len) then invalid_arg "Weak.fill";
  for i = pos to pos + len - 1 do
    set cells i content
  done

let blit source from target into len =
  if not (is_slice source from len && is_slice target into len) then invalid_arg "Weak.blit";
  if len > 0 then move source from target into len

module type S = sig
  type data
  type t
  val create : int -> t
  val clear : t -> unit
  val merge : t -> data -> data
  val add : t -> data -> unit
  val remove : t -> data -> unit
  val find : t -> data -> data
  val find_opt : t -> data -> data option
  val find_all : t -> data -> data list
  val mem : t -> data -> bool
  val iter : (data -> unit) -> t -> unit
  val fold : (data -> 'acc -> 'acc) -> t -> 'acc -> 'acc
  val count : t -> int
  val stats : t -> int * int * int * int * int * int
end

(* The cells of a set whose hashes share an index. Reading a cell keeps its value alive for another
   cycle, so each has its hash beside it: searches read only likely matches, and resizing reads
   none. Hashes and cells alternate in one weak array, so that a search misses the cache once. The
   collector leaves an integer alone, and so a hash needs no call to it. *)
module Bucket = struct
  let size bucket = length bucket / 2
  let cell i = (2 * i) + 1
  let first_field = Sys.max_array_length - Obj.Ephemeron.max_ephe_length
  let hash_field i = first_field + (2 * i)
  let hash bucket i = Array.unsafe_get (Obj.magic bucket : int array) (hash_field i)
  let set_hash bucket i hash = Array.unsafe_set (Obj.magic bucket : int array) (hash_field i) hash

  let widen bucket =
    let used = size bucket in
    let wider = allocate (2 * (used + (used / 2) + 3)) in
    blit bucket 0 wider 0 (length bucket);
    for i = used to size wider - 1 do
      set_hash wider i 0
    done;
    wider

  let rec first_free bucket i =
    if i < size bucket && is_full bucket (cell i) then first_free bucket (i + 1) else i

  let fold_full f bucket initial =
    let state = ref initial in
    for i = 0 to size bucket - 1 do
      if is_full bucket (cell i) then state := f bucket i !state
    done;
    !state

  let rec next_with_hash bucket wanted i =
    if i < size bucket && hash bucket i <> wanted then next_with_hash bucket wanted (i + 1) else i
end

module Make (H : Hashtbl.HashedType) = struct
  type data = H.t

  (* Programs can see the order of the elements, so a set grows when OCaml's does: once more than
     half of its buckets are crowded. *)
  type nonrec t = { mutable buckets : data t array; mutable crowded : int }

  let is_crowded bucket = Bucket.size bucket > 7
  let no_bucket = allocate 0

  let create wanted =
    { buckets = Array.make (min (max wanted 7) Sys.max_array_length) no_bucket; crowded = 0 }

  let clear set =
    Array.fill set.buckets 0 (Array.length set.buckets) no_bucket;
    set.crowded <- 0

  let index buckets hash = hash land max_int mod Array.length buckets

  let fold f set initial =
    let visit bucket i state =
      match read bucket (Bucket.cell i) with Some v -> f v state | None -> state
    in
    Array.fold_right (Bucket.fold_full visit) set.buckets initial

  let iter_full f set =
    Array.iter (fun bucket -> Bucket.fold_full (fun _ i () -> f bucket i) bucket ()) set.buckets

  let iter f set = iter_full (fun bucket i -> Option.iter f (read bucket (Bucket.cell i))) set
  let count set = Array.fold_right (Bucket.fold_full (fun _ _ total -> total + 1)) set.buckets 0

  (* Finds or makes an empty cell for this hash, and has [put] fill it. *)
  let[@inline] place set hash put =
    let buckets = set.buckets in
    let b = index buckets hash in
    let old = buckets.(b) in
    let i = Bucket.first_free old 0 in
    let bucket = if i < Bucket.size old then old else Bucket.widen old in
    if bucket != old then begin
      buckets.(b) <- bucket;
      if is_crowded bucket && not (is_crowded old) then set.crowded <- set.crowded + 1
    end;
    Bucket.set_hash bucket i hash;
    put bucket (Bucket.cell i)

  let[@inline] is_overfull set = set.crowded > Array.length set.buckets / 2

  (* If most elements have died, it is enough to make the buckets afresh. *)
  let rec rebuild set =
    let size = Array.length set.buckets in
    let fresh = create (if count set > 2 * size then size + (size / 2) + 3 else size) in
    let transfer old i =
      place fresh (Bucket.hash old i) (fun bucket j -> move old (Bucket.cell i) bucket j 1);
      if is_overfull fresh then rebuild fresh
    in
    iter_full transfer set;
    set.buckets <- fresh.buckets;
    set.crowded <- fresh.crowded

  let insert set hash v =
    place set hash (fun bucket j -> store bucket j v);
    if is_overfull set then rebuild set

  let rec scan bucket hash wanted from ~found ~absent =
    let i = Bucket.next_with_hash bucket hash from in
    if i = Bucket.size bucket then absent hash
    else
      let continue () = scan bucket hash wanted (i + 1) ~found ~absent in
      match read bucket (Bucket.cell i) with
      | Some v when H.equal v wanted -> found bucket (Bucket.cell i) v continue
      | _ -> continue ()

  let search set wanted ~found ~absent =
    let hash = H.hash wanted in
    scan set.buckets.(index set.buckets hash) hash wanted 0 ~found ~absent

  let add set v = insert set (H.hash v) v
  let find set v = search set v ~found:(fun _ _ v _ -> v) ~absent:(fun _ -> raise Not_found)
  let find_opt set v = search set v ~found:(fun _ _ v _ -> Some v) ~absent:(fun _ -> None)

  let find_all set v =
    List.rev (search set v ~found:(fun _ _ v more -> v :: more ()) ~absent:(fun _ -> []))

  let mem set v = search set v ~found:(fun _ _ _ _ -> true) ~absent:(fun _ -> false)
  let remove set v = search set v ~found:(fun bucket j _ _ -> erase bucket j) ~absent:ignore

  let merge set v =
    let absent hash =
      insert set hash v;
      v
    in
    search set v ~found:(fun _ _ v _ -> v) ~absent

  let stats set =
    let sizes = Array.map Bucket.size set.buckets in
    let n = Array.length sizes in
    Array.stable_sort compare sizes;
    (n, count set, Array.fold_left ( + ) 0 sizes, sizes.(0), sizes.(n / 2), sizes.(n - 1))
end
