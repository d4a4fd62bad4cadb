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

  let rec next_with_hash bucket wanted i =
    if i < size bucket && hash bucket i <> wanted then next_with_hash bucket wanted (i + 1) else i
end

module Make (H : Hashtbl.HashedType) = struct
  type data = H.t

  (* [credit] counts down the additions left before the live elements are counted again. *)
  type nonrec t = { mutable buckets : data t array; mutable credit : int }

  let target_load = 4
  let no_bucket = allocate 0
  let bucket_count wanted = min (max wanted 7) Sys.max_array_length

  let create wanted =
    let count = bucket_count wanted in
    { buckets = Array.make count no_bucket; credit = target_load * count }

  let clear set = Array.fill set.buckets 0 (Array.length set.buckets) no_bucket
  let index buckets hash = hash land max_int mod Array.length buckets

  let fold_full f set initial =
    let over_bucket state bucket =
      let state = ref state in
      for i = 0 to Bucket.size bucket - 1 do
        if is_full bucket (Bucket.cell i) then state := f bucket i !state
      done;
      !state
    in
    Array.fold_left over_bucket initial set.buckets

  let count set = fold_full (fun _ _ total -> total + 1) set 0

  let fold f set initial =
    let visit bucket i state =
      match read bucket (Bucket.cell i) with Some v -> f v state | None -> state
    in
    fold_full visit set initial

  let iter f set = fold (fun v () -> f v) set ()

  (* Finds or makes an empty cell for this hash, and has [put] fill it. *)
  let[@inline] place buckets hash put =
    let b = index buckets hash in
    let i = Bucket.first_free buckets.(b) 0 in
    if i = Bucket.size buckets.(b) then buckets.(b) <- Bucket.widen buckets.(b);
    Bucket.set_hash buckets.(b) i hash;
    put buckets.(b) (Bucket.cell i)

  let review set =
    let live = count set and size = Array.length set.buckets in
    if live > target_load * size then begin
      let buckets = Array.make (bucket_count ((2 * size) + 1)) no_bucket in
      let transfer old i () =
        place buckets (Bucket.hash old i) (fun bucket j -> move old (Bucket.cell i) bucket j 1)
      in
      fold_full transfer set ();
      set.buckets <- buckets
    end;
    set.credit <- target_load * Array.length set.buckets / 2

  let insert set hash v =
    place set.buckets hash (fun bucket j -> store bucket j v);
    set.credit <- set.credit - 1;
    if set.credit <= 0 then review set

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
