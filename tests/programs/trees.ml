(* Collects often, and then prints the runtime's own count of minor collections. *)
type tree = Leaf | Node of tree * tree

let rec grow depth = if depth = 0 then Leaf else Node (grow (depth - 1), grow (depth - 1))

let () =
  let kept = Array.make 64 Leaf in
  for round = 0 to 2000 do
    kept.(round land 63) <- grow 8
  done;
  print_int (Gc.quick_stat ()).minor_collections
