module type S = sig
  type t = string
  val hash_length : int
  val compare : t -> t -> int
  val equal : t -> t -> bool
  val string : string -> t
  val bytes : bytes -> t
  val substring : string -> int -> int -> t
  val subbytes : bytes -> int -> int -> t
  val channel : in_channel -> int -> t
  val file : string -> t
  val output : out_channel -> t -> unit
  val input : in_channel -> t
  val to_hex : t -> string
  val of_hex : string -> t
end

module type Algorithm = sig
  val hash_length : int
  val of_slice : string -> int -> int -> string
  val channel : in_channel -> int -> string
end

let hex_value = function
  | '0' .. '9' as c -> Char.code c - 48
  | ('a' .. 'f' | 'A' .. 'F') as c -> (Char.code c land 7) + 9
  | _ -> invalid_arg "Digest.of_hex"

module Make (A : Algorithm) = struct
  type t = string

  include A

  let compare = String.compare
  let equal = String.equal
  let string text = of_slice text 0 (String.length text)

  let substring text pos len =
    if pos >= 0 && len >= 0 && pos <= String.length text - len then of_slice text pos len
    else invalid_arg "Digest.substring"

  let bytes data = string (Bytes.unsafe_to_string data)

  let subbytes data pos len =
    if pos >= 0 && len >= 0 && pos <= Bytes.length data - len then
      of_slice (Bytes.unsafe_to_string data) pos len
    else invalid_arg "Digest.subbytes"

  let file path =
    let source = open_in_bin path in
    Fun.protect (fun () -> channel source (-1)) ~finally:(fun () -> close_in source)

  let output = output_string
  let input source = really_input_string source hash_length

  let to_hex digest =
    if String.length digest <> hash_length then invalid_arg "Digest.to_hex";
    let nibble i = (Char.code digest.[i / 2] lsr if i mod 2 = 0 then 4 else 0) land 15 in
    String.init (2 * hash_length) (fun i -> "0123456789abcdef".[nibble i])

  let of_hex text =
    if String.length text <> 2 * hash_length then invalid_arg "Digest.of_hex";
    let byte i = (16 * hex_value text.[2 * i]) + hex_value text.[(2 * i) + 1] in
    String.init hash_length (fun i -> Char.chr (byte i))
end

type blake2

external blake2_create : int -> string -> blake2 = "caml_blake2_create"
external blake2_update : blake2 -> bytes -> int -> int -> unit = "caml_blake2_update"
external blake2_final : blake2 -> int -> string = "caml_blake2_final"

module Blake2 (Size : sig
  val hash_length : int
end) =
Make (struct
  include Size

  let of_slice text pos len =
    let state = blake2_create hash_length "" in
    blake2_update state (Bytes.unsafe_of_string text) pos len;
    blake2_final state hash_length

  let channel source count =
    let state = blake2_create hash_length "" and chunk = Bytes.create 4096 in
    let rec feed missing =
      match input source chunk 0 (if missing < 0 then 4096 else min missing 4096) with
      | 0 -> if missing > 0 then raise End_of_file
      | got ->
          blake2_update state chunk 0 got;
          if missing <> got then feed (max (-1) (missing - got))
    in
    if count <> 0 then feed count;
    blake2_final state hash_length
end)

module BLAKE128 = Blake2 (struct let hash_length = 16 end)
module BLAKE256 = Blake2 (struct let hash_length = 32 end)
module BLAKE512 = Blake2 (struct let hash_length = 64 end)

module MD5 = Make (struct
  let hash_length = 16

  external of_slice : string -> int -> int -> string = "caml_md5_string"
  external channel : in_channel -> int -> string = "caml_md5_chan"
end)

include MD5

let from_hex text =
  if String.length text <> 2 * hash_length then invalid_arg "Digest.from_hex";
  of_hex text

let of_hex = from_hex
