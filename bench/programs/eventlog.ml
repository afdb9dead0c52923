(* Keeps the collector busy until its eventlog, the only file in the folder, has this many bytes. *)
type tree = Leaf | Node of tree * tree

let rec grow depth = if depth = 0 then Leaf else Node (grow (depth - 1), grow (depth - 1))

let written folder =
  let file = open_in_bin (Filename.concat folder (Sys.readdir folder).(0)) in
  Fun.protect ~finally:(fun () -> close_in file) (fun () -> in_channel_length file)

let () =
  let folder = Sys.argv.(1) and size = int_of_string Sys.argv.(2) in
  let kept = Array.make 1024 Leaf in
  while written folder < size do
    for round = 0 to 65535 do
      let tree = grow (4 + (round land 3)) in
      if round land 15 = 0 then kept.(round lsr 4 land 1023) <- tree
    done
  done
