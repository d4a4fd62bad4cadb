external system_entropy : unit -> int array = "caml_sys_random_seed"
external md5 : bytes -> int -> int -> string = "caml_md5_string"

module State = struct
  (* Four words: the increment and the state of a linear congruential generator, and the state of a
     xoroshiro128 generator (Steele and Vigna, "LXM", 2021). It is a Bigarray as in OCaml, which
     Jane Street's base relies on. *)
  type t = (int64, Bigarray.int64_elt, Bigarray.c_layout) Bigarray.Array1.t

  let create () : t = Bigarray.(Array1.create Int64 C_layout 4)
  let[@inline] word (state : t) i = Bigarray.Array1.unsafe_get state i
  let[@inline] set_word (state : t) i w = Bigarray.Array1.unsafe_set state i w

  let init nth =
    let state = create () in
    for i = 0 to 3 do
      set_word state i (nth i)
    done;
    state

  (* A state that Cria 0.1.0 marshalled comes back as 32 bytes, and is used through a copy. *)
  let[@inline] is_bytes (state : t) = Obj.size (Obj.repr state) = 1 + (256 / Sys.word_size)
  let[@inline never] of_bytes (state : t) = init (fun i -> Bytes.get_int64_ne (Obj.magic state) (8 * i))
  let[@inline] words_of state = if is_bytes state then of_bytes state else state

  let[@inline never] write_back words (state : t) =
    for i = 0 to 3 do
      Bytes.set_int64_ne (Obj.magic state) (8 * i) (word words i)
    done

  let[@inline] rotate x count =
    Int64.(logor (shift_left x count) (shift_right_logical x (64 - count)))

  let[@inline] fold_halves x = Int64.(logxor x (shift_right_logical x 32))
  let[@inline] scramble x = Int64.mul (fold_halves x) 0xdaba0b6eb09322e3L

  let[@inline] bits64 given =
    let state = words_of given in
    let lcg = word state 1 and x0 = word state 2 in
    let x1 = Int64.logxor (word state 3) x0 in
    set_word state 1 (Int64.add (Int64.mul lcg 0xd1342543de82ef95L) (word state 0));
    set_word state 2 Int64.(logxor (logxor (rotate x0 24) x1) (shift_left x1 16));
    set_word state 3 (rotate x1 37);
    if state != given then write_back state given;
    fold_halves (scramble (scramble (Int64.add lcg x0)))

  (* The increment must be odd, and the last two words not zero. *)
  let of_words nth =
    init (fun i ->
        let w = nth i in
        if i = 0 then Int64.logor w 1L else if i > 1 && w = 0L then Int64.of_int (i - 1) else w)

  let make seed =
    let length = 8 * Array.length seed in
    let input = Bytes.create (length + 1) in
    Array.iteri (fun i n -> Bytes.set_int64_le input (8 * i) (Int64.of_int n)) seed;
    let digest round =
      Bytes.set_uint8 input length round;
      md5 input 0 (length + 1)
    in
    of_words (fun i -> String.get_int64_le (digest (1 + (i / 2))) (8 * (i mod 2)))

  let make_self_init () = make (system_entropy ())
  let copy state = init (word (words_of state))
  let split state = of_words (fun _ -> bits64 state)
  let magic = "lxm1:"

  let to_binary_string state =
    let text = Bytes.extend (Bytes.of_string magic) 0 32 in
    for i = 0 to 3 do
      Bytes.set_int64_le text (5 + (8 * i)) (word (words_of state) i)
    done;
    Bytes.unsafe_to_string text

  let of_binary_string text =
    if String.length text <> 37 || not (String.starts_with ~prefix:magic text) then
      failwith
        ("Random.State.of_binary_string: expected a format compatible with OCaml "
       ^ Sys.ocaml_version);
    of_words (fun i -> String.get_int64_le text (5 + (8 * i)))

  let max_30_bits = 0x3FFF_FFFF
  let int_bits state = Int64.to_int (bits64 state)
  let bits state = int_bits state land max_30_bits
  let bits32 state = Int64.to_int32 (bits64 state)
  let nativebits state = Int64.to_nativeint (bits64 state)
  let bool state = bits64 state < 0L

  let rec float state bound =
    match Int64.shift_right_logical (bits64 state) 11 with
    | 0L -> float state bound
    | mantissa -> Int64.to_float mantissa *. 0x1p-53 *. bound

  (* Draws are rejected in the last, incomplete multiple of [bound], which would bias the result. *)
  let rec below state mask bound =
    let drawn = int_bits state land mask in
    let result = drawn mod bound in
    if drawn - result <= mask - bound + 1 then result else below state mask bound

  (* The least of 31, 32 and all bits that holds [n], so that every target draws the same. *)
  let width_of n =
    if n asr 30 = n asr (Sys.int_size - 1) then 31
    else if n asr 31 = n asr (Sys.int_size - 1) then 32
    else Sys.int_size

  let greatest width = max_int lsr (Sys.int_size - width)

  let int state bound =
    if bound <= 0 || bound > max_30_bits then invalid_arg "Random.int";
    below state max_30_bits bound

  let full_int state bound =
    if bound <= 0 then invalid_arg "Random.full_int";
    below state (greatest (width_of bound)) bound

  let rec until_within low high draw =
    let n = draw () in
    if low <= n && n <= high then n else until_within low high draw

  let int_in_range state ~min ~max =
    if min > max then invalid_arg "Random.int_in_range";
    let width = Stdlib.max (width_of min) (width_of max) and span = max - min + 1 in
    let spare = Sys.int_size - width in
    if span > 0 && span <= greatest width then min + below state (greatest width) span
    else until_within min max (fun () -> (int_bits state lsl spare) asr spare)

  (* Boxed integers of [width] bits are all drawn as [int64]. *)
  let signed_bits state width =
    Int64.(shift_right (shift_left (bits64 state) (64 - width)) (64 - width))

  let greatest64 width = Int64.shift_right_logical (-1L) (65 - width)

  let rec below64 state width bound =
    let limit = greatest64 width in
    let drawn = Int64.(logand (shift_right_logical (bits64 state) 1) limit) in
    let result = Int64.rem drawn bound in
    if Int64.(sub drawn result <= succ (sub limit bound)) then result else below64 state width bound

  let boxed caller width state bound =
    if bound <= 0L then invalid_arg caller else below64 state width bound

  let boxed_in_range caller width state low high =
    if low > high then invalid_arg caller;
    let span = Int64.(succ (sub high low)) in
    if span > 0L && span <= greatest64 width then Int64.add low (below64 state width span)
    else until_within low high (fun () -> signed_bits state width)

  let int64 state bound = boxed "Random.int64" 64 state bound
  let int32 state bound = Int64.(to_int32 (boxed "Random.int32" 32 state (of_int32 bound)))

  let nativeint state bound =
    let caller = "Random.int" ^ string_of_int Sys.word_size in
    Int64.(to_nativeint (boxed caller Sys.word_size state (of_nativeint bound)))

  let int64_in_range state ~min ~max = boxed_in_range "Random.int64_in_range" 64 state min max

  let int32_in_range state ~min ~max =
    let low = Int64.of_int32 min and high = Int64.of_int32 max in
    Int64.to_int32 (boxed_in_range "Random.int32_in_range" 32 state low high)

  let nativeint_in_range state ~min ~max =
    let caller = "Random.int" ^ string_of_int Sys.word_size ^ "_in_range" in
    let low = Int64.of_nativeint min and high = Int64.of_nativeint max in
    Int64.to_nativeint (boxed_in_range caller Sys.word_size state low high)
end

let default =
  CamlinternalDls.new_key ~split_from_parent:State.split (fun () -> State.make [| 314159265 |])

let current () = CamlinternalDls.get default
let get_state () = State.copy (current ())
let set_state state = Bigarray.Array1.blit (State.words_of state) (current ())
let full_init seed = set_state (State.make seed)
let init seed = full_init [| seed |]
let self_init () = set_state (State.make_self_init ())
let split () = State.split (current ())
let bool () = State.bool (current ())
let bits () = State.bits (current ())
let bits32 () = State.bits32 (current ())
let bits64 () = State.bits64 (current ())
let nativebits () = State.nativebits (current ())
let float bound = State.float (current ()) bound
let int bound = State.int (current ()) bound
let full_int bound = State.full_int (current ()) bound
let int32 bound = State.int32 (current ()) bound
let int64 bound = State.int64 (current ()) bound
let nativeint bound = State.nativeint (current ()) bound
let int_in_range ~min ~max = State.int_in_range (current ()) ~min ~max
let int32_in_range ~min ~max = State.int32_in_range (current ()) ~min ~max
let int64_in_range ~min ~max = State.int64_in_range (current ()) ~min ~max
let nativeint_in_range ~min ~max = State.nativeint_in_range (current ()) ~min ~max
