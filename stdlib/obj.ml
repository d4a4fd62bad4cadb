type t
type raw_data = nativeint

external repr : 'a -> t = "%identity"
external obj : t -> 'a = "%identity"
external magic : 'a -> 'b = "%identity"
external is_int : t -> bool = "%obj_is_int"
external tag : t -> int = "caml_obj_tag" [@@noalloc]
external size : t -> int = "%obj_size"
external reachable_words : t -> int = "caml_obj_reachable_words"
external field : t -> int -> t = "%obj_field"
external set_field : t -> int -> t -> unit = "%obj_set_field"
external raw_field : t -> int -> raw_data = "caml_obj_raw_field"
external set_raw_field : t -> int -> raw_data -> unit = "caml_obj_set_raw_field"
external new_block : int -> int -> t = "caml_obj_block"
external dup : t -> t = "caml_obj_dup"
external with_tag : int -> t -> t = "caml_obj_with_tag"
external add_offset : t -> int32 -> t = "caml_obj_add_offset"
external get_flat : floatarray -> int -> float = "%floatarray_safe_get"
external set_flat : floatarray -> int -> float -> unit = "%floatarray_safe_set"

let is_block v = not (is_int v)
let double_field block i = get_flat (obj block) i
let set_double_field block i x = set_flat (obj block) i x
let first_non_constant_constructor_tag = 0
let last_non_constant_constructor_tag = 243
let forcing_tag = 244
let cont_tag = 245
let lazy_tag = 246
let closure_tag = 247
let object_tag = 248
let infix_tag = 249
let forward_tag = 250

(* From here up, the collector does not look inside. *)
let abstract_tag = 251
let no_scan_tag = abstract_tag
let string_tag = 252
let double_tag = 253
let double_array_tag = 254
let custom_tag = 255
let int_tag = 1000
let out_of_heap_tag = 1001
let unaligned_tag = 1002

module Extension_constructor = struct
  type t = extension_constructor

  let is_constructor v = tag v = object_tag && tag (field v 0) = string_tag

  (* A constant constructor is its own value; with arguments, it is the first field. *)
  let of_val v : t =
    let v = repr v in
    if is_constructor v then obj v
    else if tag v = 0 && size v > 0 && is_constructor (field v 0) then obj (field v 0)
    else invalid_arg "Obj.extension_constructor"

  let name (constructor : t) : string = obj (field (repr constructor) 0)
  let id (constructor : t) : int = obj (field (repr constructor) 1)
end

module Ephemeron = struct
  type obj_t = t
  type t

  external allocate : int -> t = "caml_ephe_create"
  external read_key : t -> int -> obj_t option = "caml_ephe_get_key"
  external copy_key : t -> int -> obj_t option = "caml_ephe_get_key_copy"
  external write_key : t -> int -> obj_t -> unit = "caml_ephe_set_key"
  external clear_key : t -> int -> unit = "caml_ephe_unset_key"
  external has_key : t -> int -> bool = "caml_ephe_check_key"
  external move_keys : t -> int -> t -> int -> int -> unit = "caml_ephe_blit_key"
  external get_data : t -> obj_t option = "caml_ephe_get_data"
  external get_data_copy : t -> obj_t option = "caml_ephe_get_data_copy"
  external set_data : t -> obj_t -> unit = "caml_ephe_set_data"
  external unset_data : t -> unit = "caml_ephe_unset_data"
  external check_data : t -> bool = "caml_ephe_check_data"
  external blit_data : t -> t -> unit = "caml_ephe_blit_data"

  (* The collector's link and the data come before the keys. *)
  let reserved_fields = 2
  let max_ephe_length = Sys.max_array_length - reserved_fields
  let length (e : t) = size (repr e) - reserved_fields

  let create keys =
    if keys < 0 || keys > max_ephe_length then invalid_arg "Obj.Ephemeron.create";
    allocate keys

  let checked e i caller = if i >= 0 && i < length e then i else invalid_arg caller
  let get_key e i = read_key e (checked e i "Obj.Ephemeron.get_key")
  let get_key_copy e i = copy_key e (checked e i "Obj.Ephemeron.get_key_copy")
  let set_key e i key = write_key e (checked e i "Obj.Ephemeron.set_key") key
  let unset_key e i = clear_key e (checked e i "Obj.Ephemeron.unset_key")
  let check_key e i = has_key e (checked e i "Obj.Ephemeron.check_key")

  let blit_key source from target into count =
    let fits e start = start >= 0 && start <= length e - count in
    if count < 0 || not (fits source from && fits target into) then
      invalid_arg "Obj.Ephemeron.blit_key";
    if count > 0 then move_keys source from target into count
end
