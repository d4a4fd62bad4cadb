module type OrderedType = sig
  type t
  val compare : t -> t -> int
end

module type S = sig
  type elt
  type t
  val empty : t
  val add : elt -> t -> t
  val singleton : elt -> t
  val remove : elt -> t -> t
  val union : t -> t -> t
  val inter : t -> t -> t
  val disjoint : t -> t -> bool
  val diff : t -> t -> t
  val cardinal : t -> int
  val elements : t -> elt list
  val min_elt : t -> elt
  val min_elt_opt : t -> elt option
  val max_elt : t -> elt
  val max_elt_opt : t -> elt option
  val choose : t -> elt
  val choose_opt : t -> elt option
  val find : elt -> t -> elt
  val find_opt : elt -> t -> elt option
  val find_first : (elt -> bool) -> t -> elt
  val find_first_opt : (elt -> bool) -> t -> elt option
  val find_last : (elt -> bool) -> t -> elt
  val find_last_opt : (elt -> bool) -> t -> elt option
  val iter : (elt -> unit) -> t -> unit
  val fold : (elt -> 'acc -> 'acc) -> t -> 'acc -> 'acc
  val map : (elt -> elt) -> t -> t
  val filter : (elt -> bool) -> t -> t
  val filter_map : (elt -> elt option) -> t -> t
  val partition : (elt -> bool) -> t -> t * t
  val split : elt -> t -> t * bool * t
  val is_empty : t -> bool
  val mem : elt -> t -> bool
  val equal : t -> t -> bool
  val compare : t -> t -> int
  val subset : t -> t -> bool
  val for_all : (elt -> bool) -> t -> bool
  val exists : (elt -> bool) -> t -> bool
  val to_list : t -> elt list
  val of_list : elt list -> t
  val to_seq_from : elt -> t -> elt Seq.t
  val to_seq : t -> elt Seq.t
  val to_rev_seq : t -> elt Seq.t
  val add_seq : elt Seq.t -> t -> t
  val of_seq : elt Seq.t -> t
end

(* AVL trees in which the heights of siblings differ by at most two. Marshal, hashing and the order
   of callbacks show a tree's shape, so each operation gives the shape that OCaml's does. *)
type 'a t = Empty | Node of { l : 'a t; v : 'a; r : 'a t; h : int }
[@@cria.container table]

(* Elements still to visit: one, then a subtree, then the others. *)
type 'a pending = Done | Next of 'a * 'a t * 'a pending

(* What needs no comparison, outside the functor so that its applications share it. *)
module Tree = struct
  let empty = Empty
  let is_empty = function Empty -> true | Node _ -> false
  let singleton v = Node { l = Empty; v; r = Empty; h = 1 }
  let[@inline] height = function Empty -> 0 | Node node -> node.h
  let[@inline] above (a : int) b = 1 + if a < b then b else a
  let node l v r = Node { l; v; r; h = above (height l) (height r) }

  let lift_left l v r =
    match l with
    | Node { l = outer; v = top; r = Node inner; _ } when inner.h > height outer ->
        node (node outer top inner.l) inner.v (node inner.r v r)
    | Node child -> node child.l child.v (node child.r v r)
    | Empty -> assert false

  let lift_right l v r =
    match r with
    | Node { l = Node inner; v = top; r = outer; _ } when inner.h > height outer ->
        node (node l v inner.l) inner.v (node inner.r top outer)
    | Node child -> node (node l v child.l) child.v child.r
    | Empty -> assert false

  (* The heights may differ by three. *)
  let balance l v r =
    let left = height l and right = height r in
    if left - right > 2 then lift_left l v r
    else if right - left > 2 then lift_right l v r
    else Node { l; v; r; h = above left right }

  (* The heights may differ by any amount. *)
  let rec join l v r =
    match (l, r) with
    | Empty, Empty -> singleton v
    | Node tall, _ when r == Empty || tall.h > height r + 2 ->
        balance tall.l tall.v (join tall.r v r)
    | _, Node tall when l == Empty || tall.h > height l + 2 ->
        balance (join l v tall.l) tall.v tall.r
    | _ -> node l v r

  let rec leftmost = function Node { l = Node _ as l; _ } -> leftmost l | tree -> tree
  let rec rightmost = function Node { r = Node _ as r; _ } -> rightmost r | tree -> tree
  let root = function Node { v; _ } -> v | Empty -> raise Not_found
  let root_opt = function Node { v; _ } -> Some v | Empty -> None
  let min_elt set = root (leftmost set)
  let max_elt set = root (rightmost set)
  let min_elt_opt set = root_opt (leftmost set)
  let max_elt_opt set = root_opt (rightmost set)
  let choose = min_elt
  let choose_opt = min_elt_opt

  let rec without_min = function
    | Node { l = Node _ as l; v; r; _ } -> balance (without_min l) v r
    | Node { r; _ } -> r
    | Empty -> Empty

  (* Puts two trees side by side, with the least element of the second between them. *)
  let[@inline] bridge link l r =
    if l == Empty then r else if r == Empty then l else link l (min_elt r) (without_min r)

  let concat l r = bridge join l r

  let rec first_passing test best = function
    | Empty -> best
    | Node n as here ->
        if test n.v then first_passing test here n.l else first_passing test best n.r

  let rec last_passing test best = function
    | Empty -> best
    | Node n as here -> if test n.v then last_passing test here n.r else last_passing test best n.l

  let find_first test set = root (first_passing test Empty set)
  let find_last test set = root (last_passing test Empty set)
  let find_first_opt test set = root_opt (first_passing test Empty set)
  let find_last_opt test set = root_opt (last_passing test Empty set)

  let rec iter f = function
    | Empty -> ()
    | Node n ->
        if n.l != Empty then iter f n.l;
        f n.v;
        iter f n.r

  let rec fold f set state =
    match set with
    | Empty -> state
    | Node { l = Empty; v; r; _ } -> fold f r (f v state)
    | Node n -> fold f n.r (f n.v (fold f n.l state))

  let rec exists test = function
    | Empty -> false
    | Node n -> test n.v || exists test n.l || exists test n.r

  let for_all test set = not (exists (fun v -> not (test v)) set)
  let rec count total = function Empty -> total | Node n -> count (count (total + 1) n.l) n.r
  let cardinal set = count 0 set

  let rec prepend set later =
    match set with Empty -> later | Node n -> prepend n.l (n.v :: prepend n.r later)

  let elements set = prepend set []
  let to_list = elements

  let rec filter test = function
    | Empty -> Empty
    | Node n as set ->
        let l = filter test n.l in
        let keep = test n.v in
        let r = filter test n.r in
        if not keep then concat l r else if l == n.l && r == n.r then set else join l n.v r

  let rec partition test = function
    | Empty -> (Empty, Empty)
    | Node n ->
        let left_in, left_out = partition test n.l in
        let keep = test n.v in
        let right_in, right_out = partition test n.r in
        if keep then (join left_in n.v right_in, concat left_out right_out)
        else (concat left_in right_in, join left_out n.v right_out)

  (* Takes [size] increasing elements from [input]. *)
  let rec build size input =
    if size = 0 then Empty
    else
      let l = build (size / 2) input in
      let v = List.hd !input in
      input := List.tl !input;
      node l v (build ((size - 1) / 2) input)

  let rec down_left set later =
    match set with Empty -> later | Node n -> down_left n.l (Next (n.v, n.r, later))

  let rec down_right set later =
    match set with Empty -> later | Node n -> down_right n.r (Next (n.v, n.l, later))

  let rec walk descend pending () =
    match pending with
    | Done -> Seq.Nil
    | Next (v, subtree, later) -> Seq.Cons (v, walk descend (descend subtree later))

  let to_seq set = walk down_left (down_left set Done)
  let to_rev_seq set = walk down_right (down_right set Done)
end

module Make (Ord : OrderedType) = struct
  type elt = Ord.t
  type nonrec t = elt t

  include Tree

  let rec locate x = function
    | Empty -> Empty
    | Node n as here ->
        let sign = Ord.compare x n.v in
        if sign = 0 then here else locate x (if sign < 0 then n.l else n.r)

  let mem x set = locate x set != Empty
  let find x set = root (locate x set)
  let find_opt x set = root_opt (locate x set)

  let rec add x = function
    | Empty -> singleton x
    | Node n as set ->
        let sign = Ord.compare x n.v in
        if sign < 0 then match add x n.l with l when l == n.l -> set | l -> balance l n.v n.r
        else if sign > 0 then match add x n.r with r when r == n.r -> set | r -> balance n.l n.v r
        else set

  let rec remove x = function
    | Empty -> Empty
    | Node n as set ->
        let sign = Ord.compare x n.v in
        if sign < 0 then match remove x n.l with l when l == n.l -> set | l -> balance l n.v n.r
        else if sign > 0 then
          match remove x n.r with r when r == n.r -> set | r -> balance n.l n.v r
        else bridge balance n.l n.r

  let rec split x = function
    | Empty -> (Empty, false, Empty)
    | Node n ->
        let sign = Ord.compare x n.v in
        if sign < 0 then
          let lower, found, higher = split x n.l in
          (lower, found, join higher n.v n.r)
        else if sign > 0 then
          let lower, found, higher = split x n.r in
          (join n.l n.v lower, found, higher)
        else (n.l, true, n.r)

  let rec union a b =
    match (a, b) with
    | Empty, set | set, Empty -> set
    | _, Node { v; h = 1; _ } -> add v a
    | Node { v; h = 1; _ }, _ -> add v b
    | Node n, Node other when n.h >= other.h ->
        let lower, _, higher = split n.v b in
        join (union n.l lower) n.v (union n.r higher)
    | _, Node n ->
        let lower, _, higher = split n.v a in
        join (union lower n.l) n.v (union higher n.r)

  let rec inter a b =
    match a with
    | Node n when b != Empty ->
        let lower, found, higher = split n.v b in
        let r = inter n.r higher in
        if found then join (inter n.l lower) n.v r else concat (inter n.l lower) r
    | _ -> Empty

  let rec diff a b =
    match a with
    | Node n when b != Empty ->
        let lower, found, higher = split n.v b in
        let r = diff n.r higher in
        if found then concat (diff n.l lower) r else join (diff n.l lower) n.v r
    | _ -> a

  let rec disjoint a b =
    match a with
    | Node n when b != Empty ->
        let lower, found, higher = if a == b then (Empty, true, Empty) else split n.v b in
        (not found) && disjoint n.l lower && disjoint n.r higher
    | _ -> true

  (* Whether [l], [v] and [r], which are in order, all lie in [set]. It allocates nothing. *)
  let rec covers set l v r =
    match set with
    | Empty -> false
    | Node n ->
        let sign = Ord.compare v n.v in
        if sign < 0 then covers n.l l v Empty && subset r set
        else if sign > 0 then covers n.r Empty v r && subset l set
        else subset l n.l && subset r n.r

  and subset part whole = match part with Empty -> true | Node n -> covers whole n.l n.v n.r

  let rec compare_pending a b =
    match (a, b) with
    | Next (x, after_x, a), Next (y, after_y, b) -> (
        match Ord.compare x y with
        | 0 -> compare_pending (down_left after_x a) (down_left after_y b)
        | sign -> sign)
    | Next _, Done -> 1
    | Done, Next _ -> -1
    | Done, Done -> 0

  let compare a b = compare_pending (down_left a Done) (down_left b Done)
  let equal a b = compare a b = 0
  let precedes set x = set == Empty || Ord.compare (max_elt set) x < 0
  let follows set x = set == Empty || Ord.compare x (min_elt set) < 0

  (* [join] for parts that may be out of order. *)
  let gather l v r = if precedes l v && follows r v then join l v r else union l (add v r)

  let rec filter_map f = function
    | Empty -> Empty
    | Node n as set -> (
        let l = filter_map f n.l in
        let image = f n.v in
        let r = filter_map f n.r in
        match image with
        | Some v -> if v == n.v && l == n.l && r == n.r then set else gather l v r
        | None -> bridge gather l r)

  let map f set = filter_map (fun v -> Some (f v)) set

  let of_list list =
    if List.compare_length_with list 5 <= 0 then List.fold_left (fun set x -> add x set) Empty list
    else
      let sorted = List.sort_uniq Ord.compare list in
      build (List.length sorted) (ref sorted)

  let add_seq seq set = Seq.fold_left (fun set x -> add x set) set seq
  let of_seq seq = add_seq seq Empty

  let rec down_to bound set later =
    match set with
    | Empty -> later
    | Node n when Ord.compare n.v bound < 0 -> down_to bound n.r later
    | Node n -> down_to bound n.l (Next (n.v, n.r, later))

  let to_seq_from bound set = walk down_left (down_to bound set Done)
end
