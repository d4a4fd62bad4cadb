(* Loops that are unrolled or vectorised, at every short length, over arrays that overlap or are too
   short. Each line has a checksum of all that the loop left behind, and how often it raised. *)
let sum = ref 0
let note n = sum := ((!sum * 31) + n) land 0xFFFFFF

let try_all name make digest loop =
  let raised = ref 0 in
  sum := 0;
  let attempt a b first last =
    (try loop a b first last with Invalid_argument _ -> incr raised);
    digest a;
    digest b
  in
  for length = 0 to 70 do
    List.iter
      (fun (first, last) ->
        attempt (make length 1) (make length 2) first last;
        attempt (make length 3) (make (length / 2) 4) first last;
        let same = make length 5 in
        attempt same same first last)
      [ (0, length - 1); (1, length - 2); (-1, length - 1); (3, length); (min_int + 1, max_int) ]
  done;
  Printf.printf "%s: %d, raised %d\n" name !sum !raised

let ints name = try_all name (fun n salt -> Array.init n (fun i -> (i * salt) - 9)) (Array.iter note)

let floats name =
  let digest x = note (Int64.to_int (Int64.rem (Int64.bits_of_float x) 1000003L)) in
  try_all name (fun n salt -> Array.init n (fun i -> float (i + salt) /. 7.)) (Array.iter digest)

let bytes name =
  let make n salt = Bytes.init n (fun i -> Char.chr (i * salt * 13 land 255)) in
  try_all name make (Bytes.iter (fun c -> note (Char.code c)))

let get = Bytes.get_uint8
let set buffer i n = Bytes.set buffer i (Char.unsafe_chr (n land 255))

let () =
  ints "copy" (fun a b first last -> for i = first to last do a.(i) <- b.(i) done);
  ints "fill" (fun a _ first last -> for i = first to last do a.(i) <- last land 0xFFF done);
  ints "bits" (fun a b first last ->
      for i = first to last do a.(i) <- (a.(i) lsl 3) - (b.(i) lxor 5) + (b.(i) land a.(i)) done);
  ints "from behind" (fun a b first last -> for i = first to last do a.(i) <- b.(i - 1) + 1 done);
  ints "from ahead" (fun a b first last -> for i = first to last do a.(i) <- b.(i + 1) + 1 done);
  ints "one element" (fun a b first last -> for i = first to last do a.(i) <- a.(i) + b.(9) done);
  ints "two stores" (fun a b first last ->
      for i = first to last do
        a.(i) <- b.(i) + 1;
        b.(i) <- a.(i) + b.(i)
      done);
  ints "downwards" (fun a b first last -> for i = last downto first do a.(i) <- b.(last - i) done);
  ints "strided" (fun a b first last -> for i = first to last / 2 do a.(2 * i) <- b.(i) + i done);
  ints "sometimes" (fun a b first last ->
      for i = first to last do if a.(i) land 3 = 0 then b.(i) <- i done);
  ints "total" (fun a b first last ->
      let total = ref 0 and i = ref first in
      while !i < last do
        total := !total + (a.(!i) * b.(!i));
        i := !i + 3
      done;
      note !total);
  ints "own length" (fun a b _ _ ->
      for i = 0 to Array.length a - 1 do
        for j = i + 1 to Array.length a - 1 do a.(j) <- (a.(j) + a.(i)) land 0xFFFF done
      done;
      for i = 0 to Array.length a - 1 do b.(i) <- a.(i + 1) done);
  ints "before the start" (fun a _ _ _ -> for i = Array.length a - 1 downto 0 do a.(i) <- a.(i - 1) done);
  ints "a short range" (fun a b first _ ->
      for i = -1 to 1 do for j = 2 downto 0 do a.(first + i + 1) <- a.(first + j) - b.(j) done done);
  floats "arithmetic" (fun a b first last ->
      for i = first to last do a.(i) <- (sqrt a.(i) /. (b.(i) +. 0.1)) -. (a.(i) *. b.(i)) done);
  floats "a stencil" (fun a b first last ->
      for i = first to last do a.(i) <- (b.(i - 1) +. b.(i) +. b.(i + 1)) /. 3. done);
  floats "scaled" (fun a b first last ->
      let kept = float last *. 0.3 in
      for i = first to last do a.(i) <- (kept *. a.(i)) +. b.(0) done;
      note (truncate (Float.min kept 99.)));
  bytes "clear" (fun a _ first last -> for i = first to last do set a i last done);
  bytes "mask" (fun a b first last -> for i = first to last do set a i (get a i lxor get b i) done);
  bytes "add" (fun a b first last -> for i = first to last do set a i (get a i - get b i + first) done);
  bytes "halve" (fun a b first last -> for i = first to last do set a i ((get a i + get b i) lsr 1) done);
  bytes "repeat" (fun a b first last -> for i = first to last do set a i (get b (i - 3)) done)

(* The data of two Bigarrays may overlap in part. *)
let () =
  let open Bigarray in
  let whole = Array1.init float64 c_layout 50 float in
  let[@inline never] double (a : (float, float64_elt, c_layout) Array1.t) (b : (float, float64_elt, c_layout) Array1.t) =
    for i = 0 to 39 do a.{i} <- b.{i} *. 2. done
  in
  double (Array1.sub whole 1 40) (Array1.sub whole 0 40);
  double (Array1.sub whole 0 40) (Array1.sub whole 9 40);
  Printf.printf "%g %g %g\n" whole.{3} whole.{35} whole.{40}

(* A division may become a multiplication only where no bit changes. *)
let () =
  List.iter
    (fun x -> Printf.printf "%h %h %h %h\n" (x /. 8.) (x /. -0.25) (x /. 0x1p-1074) (x /. 3.))
    (Sys.opaque_identity [ 0.1; 0x7p-1074; max_float; -0. ])

let[@inline never] widest stop =
  let trips = ref 0 in
  (try for _ = min_int to max_int do incr trips; if !trips = stop then raise Exit done with Exit -> ());
  !trips

let () = Printf.printf "%d\n" (widest 5)
