let rec chosen = if Sys.opaque_identity true then 1 :: chosen else []
