(* Bytes, one at a time: filling, masking, translating, sieving and summing buffers. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

let ramp buffer start =
  for i = 0 to Bytes.length buffer - 1 do
    Bytes.set buffer i (Char.unsafe_chr (((i * 7) + start) land 255))
  done

let clear buffer length byte =
  for i = 0 to length - 1 do
    Bytes.set buffer i byte
  done

let mask source key target length =
  for i = 0 to length - 1 do
    Bytes.set target i (Char.unsafe_chr (Char.code (Bytes.get source i) lxor Char.code (Bytes.get key i)))
  done

let translate table buffer =
  for i = 0 to Bytes.length buffer - 1 do
    Bytes.set buffer i table.[Char.code (Bytes.get buffer i)]
  done

let strike buffer stride =
  let i = ref stride in
  while !i < Bytes.length buffer do
    Bytes.set buffer !i '\000';
    i := !i + stride
  done

let total buffer =
  let sum = ref 0 in
  for i = 0 to Bytes.length buffer - 1 do
    sum := !sum + Char.code (Bytes.get buffer i)
  done;
  !sum

let () =
  let length = Sys.opaque_identity 20_000 and sum = ref 0 in
  let text = Bytes.create length and key = Bytes.create length and coded = Bytes.create length in
  let table = String.init 256 (fun code -> Char.chr (code * 11 land 255)) in
  for round = 1 to scaled 4000 do
    ramp text round;
    clear key length (Char.chr (round land 255));
    mask text key coded length;
    translate table coded;
    strike coded (3 + (round mod 5));
    sum := (!sum + total coded) land 0xFFFFFFF
  done;
  Printf.printf "sum %d\n" !sum
