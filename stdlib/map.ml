module type OrderedType = sig
  type t
  val compare : t -> t -> int
end

module type S = sig
  type key
  type +!'a t
  val empty : 'a t
  val add : key -> 'a -> 'a t -> 'a t
  val add_to_list : key -> 'a -> 'a list t -> 'a list t
  val update : key -> ('a option -> 'a option) -> 'a t -> 'a t
  val singleton : key -> 'a -> 'a t
  val remove : key -> 'a t -> 'a t
  val merge : (key -> 'a option -> 'b option -> 'c option) -> 'a t -> 'b t -> 'c t
  val union : (key -> 'a -> 'a -> 'a option) -> 'a t -> 'a t -> 'a t
  val cardinal : 'a t -> int
  val bindings : 'a t -> (key * 'a) list
  val min_binding : 'a t -> key * 'a
  val min_binding_opt : 'a t -> (key * 'a) option
  val max_binding : 'a t -> key * 'a
  val max_binding_opt : 'a t -> (key * 'a) option
  val choose : 'a t -> key * 'a
  val choose_opt : 'a t -> (key * 'a) option
  val find : key -> 'a t -> 'a
  val find_opt : key -> 'a t -> 'a option
  val find_first : (key -> bool) -> 'a t -> key * 'a
  val find_first_opt : (key -> bool) -> 'a t -> (key * 'a) option
  val find_last : (key -> bool) -> 'a t -> key * 'a
  val find_last_opt : (key -> bool) -> 'a t -> (key * 'a) option
  val iter : (key -> 'a -> unit) -> 'a t -> unit
  val fold : (key -> 'a -> 'acc -> 'acc) -> 'a t -> 'acc -> 'acc
  val map : ('a -> 'b) -> 'a t -> 'b t
  val mapi : (key -> 'a -> 'b) -> 'a t -> 'b t
  val filter : (key -> 'a -> bool) -> 'a t -> 'a t
  val filter_map : (key -> 'a -> 'b option) -> 'a t -> 'b t
  val partition : (key -> 'a -> bool) -> 'a t -> 'a t * 'a t
  val split : key -> 'a t -> 'a t * 'a option * 'a t
  val is_empty : 'a t -> bool
  val mem : key -> 'a t -> bool
  val equal : ('a -> 'a -> bool) -> 'a t -> 'a t -> bool
  val compare : ('a -> 'a -> int) -> 'a t -> 'a t -> int
  val for_all : (key -> 'a -> bool) -> 'a t -> bool
  val exists : (key -> 'a -> bool) -> 'a t -> bool
  val to_list : 'a t -> (key * 'a) list
  val of_list : (key * 'a) list -> 'a t
  val to_seq : 'a t -> (key * 'a) Seq.t
  val to_rev_seq : 'a t -> (key * 'a) Seq.t
  val to_seq_from : key -> 'a t -> (key * 'a) Seq.t
  val add_seq : (key * 'a) Seq.t -> 'a t -> 'a t
  val of_seq : (key * 'a) Seq.t -> 'a t
end

(* The trees of Set, with a datum [d] beside each key [v]. As there, shapes are OCaml's. *)
type ('k, 'a) t =
  | Empty
  | Node of { l : ('k, 'a) t; v : 'k; d : 'a; r : ('k, 'a) t; h : int }
[@@cria.container table]

(* Bindings still to visit: one, then a subtree, then the others. *)
type ('k, 'a) pending = Done | Next of 'k * 'a * ('k, 'a) t * ('k, 'a) pending

(* What needs no comparison, outside the functor so that its applications share it. *)
module Tree = struct
  let empty = Empty
  let is_empty = function Empty -> true | Node _ -> false
  let singleton v d = Node { l = Empty; v; d; r = Empty; h = 1 }
  let[@inline] height = function Empty -> 0 | Node node -> node.h
  let[@inline] above (a : int) b = 1 + if a < b then b else a
  let node l v d r = Node { l; v; d; r; h = above (height l) (height r) }

  let lift_left l v d r =
    match l with
    | Node ({ r = Node inner; _ } as child) when inner.h > height child.l ->
        node (node child.l child.v child.d inner.l) inner.v inner.d (node inner.r v d r)
    | Node child -> node child.l child.v child.d (node child.r v d r)
    | Empty -> assert false

  let lift_right l v d r =
    match r with
    | Node ({ l = Node inner; _ } as child) when inner.h > height child.r ->
        node (node l v d inner.l) inner.v inner.d (node inner.r child.v child.d child.r)
    | Node child -> node (node l v d child.l) child.v child.d child.r
    | Empty -> assert false

  (* The heights may differ by three. *)
  let balance l v d r =
    let left = height l and right = height r in
    if left - right > 2 then lift_left l v d r
    else if right - left > 2 then lift_right l v d r
    else Node { l; v; d; r; h = above left right }

  (* The heights may differ by any amount. *)
  let rec join l v d r =
    match (l, r) with
    | Empty, Empty -> singleton v d
    | Node tall, _ when r == Empty || tall.h > height r + 2 ->
        balance tall.l tall.v tall.d (join tall.r v d r)
    | _, Node tall when l == Empty || tall.h > height l + 2 ->
        balance (join l v d tall.l) tall.v tall.d tall.r
    | _ -> node l v d r

  let rec leftmost = function Node { l = Node _ as l; _ } -> leftmost l | tree -> tree
  let rec rightmost = function Node { r = Node _ as r; _ } -> rightmost r | tree -> tree
  let root = function Node { v; d; _ } -> (v, d) | Empty -> raise Not_found
  let root_opt = function Node { v; d; _ } -> Some (v, d) | Empty -> None
  let min_binding map = root (leftmost map)
  let max_binding map = root (rightmost map)
  let min_binding_opt map = root_opt (leftmost map)
  let max_binding_opt map = root_opt (rightmost map)
  let choose = min_binding
  let choose_opt = min_binding_opt

  let rec without_min = function
    | Node { l = Node _ as l; v; d; r; _ } -> balance (without_min l) v d r
    | Node { r; _ } -> r
    | Empty -> Empty

  (* Puts two trees side by side, with the least binding of the second between them. *)
  let[@inline] bridge link l r =
    if l == Empty then r
    else match leftmost r with Empty -> l | Node least -> link l least.v least.d (without_min r)

  let concat l r = bridge join l r
  let join_opt l v datum r = match datum with Some d -> join l v d r | None -> concat l r

  let rec first_passing test best = function
    | Empty -> best
    | Node n as here ->
        if test n.v then first_passing test here n.l else first_passing test best n.r

  let rec last_passing test best = function
    | Empty -> best
    | Node n as here -> if test n.v then last_passing test here n.r else last_passing test best n.l

  let find_first test map = root (first_passing test Empty map)
  let find_last test map = root (last_passing test Empty map)
  let find_first_opt test map = root_opt (first_passing test Empty map)
  let find_last_opt test map = root_opt (last_passing test Empty map)

  let rec iter f = function
    | Empty -> ()
    | Node n ->
        if n.l != Empty then iter f n.l;
        f n.v n.d;
        iter f n.r

  let rec fold f map state =
    match map with
    | Empty -> state
    | Node { l = Empty; v; d; r; _ } -> fold f r (f v d state)
    | Node n -> fold f n.r (f n.v n.d (fold f n.l state))

  let rec mapi f = function
    | Empty -> Empty
    | Node n ->
        let l = mapi f n.l in
        let d = f n.v n.d in
        Node { l; v = n.v; d; r = mapi f n.r; h = n.h }

  let map f map = mapi (fun _ d -> f d) map

  let rec exists test = function
    | Empty -> false
    | Node n -> test n.v n.d || exists test n.l || exists test n.r

  let for_all test map = not (exists (fun v d -> not (test v d)) map)
  let rec count total = function Empty -> total | Node n -> count (count (total + 1) n.l) n.r
  let cardinal map = count 0 map

  let rec prepend map later =
    match map with Empty -> later | Node n -> prepend n.l ((n.v, n.d) :: prepend n.r later)

  let bindings map = prepend map []
  let to_list = bindings

  let rec filter test = function
    | Empty -> Empty
    | Node n as map ->
        let l = filter test n.l in
        let keep = test n.v n.d in
        let r = filter test n.r in
        if not keep then concat l r else if l == n.l && r == n.r then map else join l n.v n.d r

  let rec filter_map f = function
    | Empty -> Empty
    | Node n ->
        let l = filter_map f n.l in
        let datum = f n.v n.d in
        join_opt l n.v datum (filter_map f n.r)

  let rec partition test = function
    | Empty -> (Empty, Empty)
    | Node n ->
        let left_in, left_out = partition test n.l in
        let keep = test n.v n.d in
        let right_in, right_out = partition test n.r in
        if keep then (join left_in n.v n.d right_in, concat left_out right_out)
        else (concat left_in right_in, join left_out n.v n.d right_out)

  let rec down_left map later =
    match map with Empty -> later | Node n -> down_left n.l (Next (n.v, n.d, n.r, later))

  let rec down_right map later =
    match map with Empty -> later | Node n -> down_right n.r (Next (n.v, n.d, n.l, later))

  let rec walk descend pending () =
    match pending with
    | Done -> Seq.Nil
    | Next (v, d, subtree, later) -> Seq.Cons ((v, d), walk descend (descend subtree later))

  let to_seq map = walk down_left (down_left map Done)
  let to_rev_seq map = walk down_right (down_right map Done)
end

module Make (Ord : OrderedType) = struct
  type key = Ord.t
  type nonrec 'a t = (key, 'a) t

  include Tree

  let rec locate key = function
    | Empty -> Empty
    | Node n as here ->
        let sign = Ord.compare key n.v in
        if sign = 0 then here else locate key (if sign < 0 then n.l else n.r)

  let mem key map = locate key map != Empty
  let find key map = match locate key map with Node n -> n.d | Empty -> raise Not_found
  let find_opt key map = match locate key map with Node n -> Some n.d | Empty -> None

  (* The root of [map] with one subtree replaced; [map] itself if that is the one it has. *)
  let[@inline] with_left map l =
    match map with Node n when l != n.l -> balance l n.v n.d n.r | _ -> map

  let[@inline] with_right map r =
    match map with Node n when r != n.r -> balance n.l n.v n.d r | _ -> map

  let rec add key d = function
    | Empty -> singleton key d
    | Node n as map ->
        let sign = Ord.compare key n.v in
        if sign < 0 then with_left map (add key d n.l)
        else if sign > 0 then with_right map (add key d n.r)
        else if d == n.d then map
        else Node { n with v = key; d }

  let rec remove key = function
    | Empty -> Empty
    | Node n as map ->
        let sign = Ord.compare key n.v in
        if sign < 0 then with_left map (remove key n.l)
        else if sign > 0 then with_right map (remove key n.r)
        else bridge balance n.l n.r

  let rec update key f = function
    | Empty -> ( match f None with Some d -> singleton key d | None -> Empty)
    | Node n as map -> (
        let sign = Ord.compare key n.v in
        if sign < 0 then with_left map (update key f n.l)
        else if sign > 0 then with_right map (update key f n.r)
        else
          match f (Some n.d) with
          | Some d -> if d == n.d then map else Node { n with v = key; d }
          | None -> bridge balance n.l n.r)

  let add_to_list key x map =
    update key (function Some xs -> Some (x :: xs) | None -> Some [ x ]) map

  let rec split key = function
    | Empty -> (Empty, None, Empty)
    | Node n ->
        let sign = Ord.compare key n.v in
        if sign < 0 then
          let lower, found, higher = split key n.l in
          (lower, found, join higher n.v n.d n.r)
        else if sign > 0 then
          let lower, found, higher = split key n.r in
          (join n.l n.v n.d lower, found, higher)
        else (n.l, Some n.d, n.r)

  (* [f] sees the keys in decreasing order, as in OCaml. *)
  let rec merge f a b =
    match (a, b) with
    | Node n, _ when n.h >= height b ->
        let lower, found, higher = split n.v b in
        let r = merge f n.r higher in
        let datum = f n.v (Some n.d) found in
        join_opt (merge f n.l lower) n.v datum r
    | _, Node n ->
        let lower, found, higher = split n.v a in
        let r = merge f higher n.r in
        let datum = f n.v found (Some n.d) in
        join_opt (merge f lower n.l) n.v datum r
    | _, Empty -> Empty

  let rec union f a b =
    match (a, b) with
    | Empty, map | map, Empty -> map
    | Node n, Node other when n.h >= other.h -> (
        let lower, found, higher = split n.v b in
        let l = union f n.l lower in
        let r = union f n.r higher in
        match found with Some d -> join_opt l n.v (f n.v n.d d) r | None -> join l n.v n.d r)
    | _, Node n -> (
        let lower, found, higher = split n.v a in
        let l = union f lower n.l in
        let r = union f higher n.r in
        match found with Some d -> join_opt l n.v (f n.v d n.d) r | None -> join l n.v n.d r)

  let rec compare_pending order a b =
    match (a, b) with
    | Next (j, x, after_j, a), Next (k, y, after_k, b) -> (
        match match Ord.compare j k with 0 -> order x y | sign -> sign with
        | 0 -> compare_pending order (down_left after_j a) (down_left after_k b)
        | sign -> sign)
    | Next _, Done -> 1
    | Done, Next _ -> -1
    | Done, Done -> 0

  let compare order a b = compare_pending order (down_left a Done) (down_left b Done)
  let equal same a b = compare (fun x y -> if same x y then 0 else 1) a b = 0
  let add_pair map (key, d) = add key d map
  let of_list pairs = List.fold_left add_pair Empty pairs
  let add_seq pairs map = Seq.fold_left add_pair map pairs
  let of_seq pairs = add_seq pairs Empty

  let rec down_to bound map later =
    match map with
    | Empty -> later
    | Node n when Ord.compare n.v bound < 0 -> down_to bound n.r later
    | Node n -> down_to bound n.l (Next (n.v, n.d, n.r, later))

  let to_seq_from bound map = walk down_left (down_to bound map Done)
end
