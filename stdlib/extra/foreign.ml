(* Every value crosses to and from C as a slot: an [int64] whose low bytes are the C value. *)

(* What lasts for one call: actions to run after it, and the first exception of its callbacks. *)
type scope = { mutable afterwards : (unit -> unit) list; mutable raised : (unit -> unit) option }

(* [encode] gets no scope when the value must outlive any call. *)
type 'a typ = {
  ffi_name : string;
  size : int;
  encode : scope option -> 'a -> int64;
  decode : int64 -> 'a;
}

type _ fn =
  | Returning : 'a typ -> 'a fn
  | Argument : 'a typ * 'b fn -> ('a -> 'b) fn
  | Variadic : 'a fn -> 'a fn

type region = { owner : Obj.t; start : nativeint; length : int }
type 'a ptr = { target : 'a typ; address : nativeint; region : region option }
type signature

external find_symbol : string option -> string -> nativeint = "cria_foreign_symbol"
external make_signature : string array -> int -> signature = "cria_foreign_signature"
external call : signature -> nativeint -> bytes -> bool -> int64 = "cria_foreign_call"
external errno : unit -> int = "cria_foreign_errno"
external make_entry : signature -> (bytes -> int64) -> nativeint * nativeint = "cria_foreign_entry"
external free_entry : nativeint -> unit = "cria_foreign_free_entry"
external data_address : (_, _, _) Bigarray.Genarray.t -> nativeint = "cria_foreign_data"
external read : nativeint -> int -> string = "cria_foreign_read"
external write : nativeint -> bytes -> int -> unit = "cria_foreign_write"

let word = Sys.word_size / 8
let hold v = ignore (Sys.opaque_identity v)

(* Numbers *)

let scalar name size encode decode =
  { ffi_name = "ffi_type_" ^ name; size; encode = (fun _ v -> encode v); decode }

let integer ~signed size encode decode =
  let spare = 64 - (8 * size) in
  let shift_back = if signed then Int64.shift_right else Int64.shift_right_logical in
  let extend slot = shift_back (Int64.shift_left slot spare) spare in
  let name = (if signed then "sint" else "uint") ^ string_of_int (8 * size) in
  scalar name size (fun v -> extend (encode v)) (fun slot -> decode (extend slot))

let plain ~signed size = integer ~signed size Int64.of_int Int64.to_int
let void = scalar "void" 0 (fun () -> 0L) ignore
let bool = integer ~signed:false 1 (fun b -> if b then 1L else 0L) (fun slot -> slot <> 0L)

let char =
  let encode c = Int64.of_int (Char.code c) and decode slot = Char.chr (Int64.to_int slot) in
  integer ~signed:false 1 encode decode

let int8 = plain ~signed:true 1
let uint8 = plain ~signed:false 1
let int16 = plain ~signed:true 2
let uint16 = plain ~signed:false 2
let int = plain ~signed:true 4
let uint = plain ~signed:false 4
let long = plain ~signed:true word
let size_t = plain ~signed:false word
let int32 = integer ~signed:true 4 Int64.of_int32 Int64.to_int32
let int64 = integer ~signed:true 8 Fun.id Fun.id
let nativeint = integer ~signed:true word Int64.of_nativeint Int64.to_nativeint
let double = scalar "double" 8 Int64.bits_of_float Int64.float_of_bits

let float =
  let encode x = Int64.of_int32 (Int32.bits_of_float x) in
  scalar "float" 4 encode (fun slot -> Int32.float_of_bits (Int64.to_int32 slot))

let size_of typ = typ.size

(* Pointers *)

let of_address target address = { target; address; region = None }
let address p = p.address
let null target = of_address target 0n
let is_null p = p.address = 0n
let field p ~offset target = { p with target; address = Nativeint.(add p.address (of_int offset)) }
let cast target p = field p ~offset:0 target
let add p count = field p ~offset:(count * p.target.size) p.target

let of_bigarray target array =
  let start = data_address array and length = Bigarray.Genarray.size_in_bytes array in
  { target; address = start; region = Some { owner = Obj.repr array; start; length } }

let allocate target count =
  if count < 0 then invalid_arg "Foreign.allocate";
  let memory = Bigarray.(Genarray.create int8_unsigned c_layout) [| count; target.size |] in
  Bigarray.Genarray.fill memory 0;
  of_bigarray target memory

(* Gives [use] the address of [size] bytes at an index, and keeps them alive meanwhile. *)
let access caller p index size use =
  if is_null p then invalid_arg ("Foreign." ^ caller ^ ": null pointer");
  let { address; _ } = add p index in
  let is_inside { start; length; _ } =
    let last = length - size in
    last >= 0 && Nativeint.(unsigned_compare (sub address start) (of_int last)) <= 0
  in
  if size < 0 || not (Option.fold p.region ~none:true ~some:is_inside) then
    invalid_arg ("Foreign." ^ caller ^ ": out of bounds");
  let outcome = use address in
  Option.iter (fun region -> hold region.owner) p.region;
  outcome

let read_string p ~length = access "read_string" p 0 length (fun address -> read address length)

let get p index =
  let { size; decode; _ } = p.target and slot = Bytes.make 8 '\000' in
  access "get" p index size (fun address -> String.blit (read address size) 0 slot 0 size);
  decode (Bytes.get_int64_le slot 0)

let set p index v =
  let { size; encode; _ } = p.target and slot = Bytes.create 8 in
  Bytes.set_int64_le slot 0 (encode None v);
  access "set" p index size (fun address -> write address slot size)

(* Types that are addresses *)

let pointer encode decode =
  let encode scope v = Int64.of_nativeint (encode scope v) in
  let decode slot = decode (Int64.to_nativeint slot) in
  { ffi_name = "ffi_type_pointer"; size = word; encode; decode }

let defer scope action = scope.afterwards <- action :: scope.afterwards

let during_call what = function
  | Some scope -> scope
  | None -> invalid_arg ("Foreign: " ^ what ^ " can go to C only as an argument")

let ptr target =
  let encode scope p =
    Option.iter (fun scope -> defer scope (fun () -> hold p)) scope;
    p.address
  in
  pointer encode (of_address target)

(* A copy outside the heap, with a NUL after it. *)
let lend scope data ~when_done =
  let copy = allocate uint8 (Bytes.length data + 1) in
  write copy.address data (Bytes.length data);
  defer scope (fun () -> when_done copy);
  copy.address

let lend_string scope text =
  lend (during_call "a string" scope) (Bytes.unsafe_of_string text) ~when_done:hold

let string =
  pointer lend_string (function 0n -> failwith "Foreign: a null string" | text -> read text (-1))

let string_opt =
  let encode scope = function None -> 0n | Some text -> lend_string scope text in
  pointer encode (function 0n -> None | text -> Some (read text (-1)))

let bytes =
  let encode scope data =
    let length = Bytes.length data in
    let when_done copy = String.blit (read_string copy ~length) 0 data 0 length in
    lend (during_call "a buffer" scope) data ~when_done
  in
  pointer encode (fun _ -> invalid_arg "Foreign: a buffer from C has no length")

(* Functions *)

let ( @-> ) typ rest = Argument (typ, rest)
let returning typ = Returning typ
let variadic rest = Variadic rest

let signature_of fn =
  let rec collect : type a. string list -> int -> a fn -> signature =
   fun earlier fixed -> function
    | Returning typ -> make_signature (Array.of_list (typ.ffi_name :: List.rev earlier)) fixed
    | Argument ({ size = 0; _ }, rest) -> collect earlier fixed rest
    | Argument (typ, rest) -> collect (typ.ffi_name :: earlier) fixed rest
    | Variadic rest -> collect earlier (List.length earlier) rest
  in
  collect [] (-1) fn

(* The result is decoded within the scope, since it may point into an argument. *)
let perform invoke encoders decode =
  let scope = { afterwards = []; raised = None } and slots = Buffer.create 64 in
  let finally () = List.iter (fun action -> action ()) scope.afterwards in
  Fun.protect ~finally (fun () ->
      List.iter (fun encode -> Buffer.add_int64_le slots (encode (Some scope))) encoders;
      let result = invoke (Buffer.to_bytes slots) in
      Option.iter (fun raise_again -> raise_again ()) scope.raised;
      decode result)

(* Nothing is encoded before the last argument, so a partial application can be used many times. *)
let bind signature ~release_lock fn address =
  let invoke slots = call signature address slots release_lock in
  let rec gather : type a. (scope option -> int64) list -> a fn -> a =
   fun earlier -> function
    | Returning typ -> perform invoke (List.rev earlier) typ.decode
    | Variadic rest -> gather earlier rest
    | Argument ({ size = 0; _ }, rest) -> fun _ -> gather earlier rest
    | Argument (typ, rest) -> fun v -> gather ((fun scope -> typ.encode scope v) :: earlier) rest
  in
  gather [] fn

let rec apply : type a. a fn -> a -> bytes -> int -> int64 =
 fun fn f slots pos ->
  match fn with
  | Returning typ -> typ.encode None f
  | Variadic rest -> apply rest f slots pos
  | Argument (({ size = 0; _ } as typ), rest) -> apply rest (f (typ.decode 0L)) slots pos
  | Argument (typ, rest) ->
      apply rest (f (typ.decode (Bytes.get_int64_le slots pos))) slots (pos + 8)

let funptr fn =
  let signature = signature_of fn in
  let encode scope f =
    let scope = during_call "a function" scope in
    let handler slots =
      try if Option.is_some scope.raised then 0L else apply fn f slots 0
      with exn ->
        let backtrace = Printexc.get_raw_backtrace () in
        scope.raised <- Some (fun () -> Printexc.raise_with_backtrace exn backtrace);
        0L
    in
    let code, entry = make_entry signature handler in
    defer scope (fun () -> free_entry entry);
    code
  in
  pointer encode (function
    | 0n -> failwith "Foreign: a null function pointer"
    | code -> bind signature ~release_lock:false fn code)

let keep fn f =
  let handler slots =
    try apply fn f slots 0
    with exn ->
      Printexc.default_uncaught_exception_handler exn (Printexc.get_raw_backtrace ());
      exit 2
  in
  let code, entry = make_entry (signature_of fn) handler and is_kept = Atomic.make true in
  (of_address void code, fun () -> if Atomic.exchange is_kept false then free_entry entry)

let symbol ?from name target = of_address target (find_symbol from name)

let foreign ?from ?(release_lock = false) name fn =
  bind (signature_of fn) ~release_lock fn (find_symbol from name)
