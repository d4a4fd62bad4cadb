let read parse print =
  List.iter (fun text ->
      Printf.printf "%S: %s\n" text (try print (parse text) with Failure message -> message))

let () =
  read int_of_string string_of_int
    [ ""; "-"; "+7"; "_1"; "1__0_"; "0x"; "0x_1"; "-0XfF"; "0b102"; "0o17"; "0u12"; " 1"; "1\000";
      "99999999999999999999999"; "-100"; "1005" ];
  read Int32.of_string Int32.to_string
    [ "2147483647"; "2147483648"; "-2147483648"; "-2147483649"; "0xFFFFFFFF"; "0x100000000";
      "0u4294967295"; "-0xFFFFFFFF" ];
  read Int64.of_string Int64.to_string
    [ "-9223372036854775808"; "9223372036854775808"; "0xFFFFFFFFFFFFFFFF"; "0u18446744073709551616" ];
  read float_of_string (Printf.sprintf "%h")
    [ ""; "_"; "1_0.5"; ".5"; "1e"; "0x1.8p-1"; "-inf"; "nan"; "1.0 "; "4e-324"; String.make 100 '1' ];
  Printf.printf "%5d|%-5d|%+05d|%#x|%#o|%lx|%Lu|%lu\n" 1 2 3 255 8 (-1l) (-1L) (-2l);
  Printf.printf "%.0h %.1h %+.3h % h %H %.20h\n" 1.5 1.03125 0.1 2. 1e-310 1.;
  Printf.printf "%d\n" (String.length (Printf.sprintf "%.400f" 1e300))
