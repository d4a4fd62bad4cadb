include String

let init x ~f = init x f
let blit ~src ~src_pos ~dst ~dst_pos ~len = blit src src_pos dst dst_pos len
let concat ~sep x = concat sep x
let sub x ~pos ~len = sub x pos len
let split_on_char ~sep x = split_on_char sep x
let map ~f x = map f x
let mapi ~f x = mapi f x
let fold_left ~f ~init x = fold_left f init x
let fold_right ~f x ~init = fold_right f x init
let for_all ~f x = for_all f x
let exists ~f x = exists f x
let iter ~f x = iter f x
let iteri ~f x = iteri f x
external unsafe_blit : src:string -> src_pos:int -> dst:bytes -> dst_pos:int -> len:int -> unit
  = "caml_blit_string" [@@noalloc]
