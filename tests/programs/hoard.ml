(* Three domains each keep a list, and the program prints the size of its major heap in bytes: while
   they run, and once they have ended. *)
let ready = Semaphore.Counting.make 0
let leave = Semaphore.Counting.make 0

let keep () =
  let kept = (List.init 100_000 Fun.id, Array.make 50_000 0) in
  Semaphore.Counting.release ready;
  Semaphore.Counting.acquire leave;
  kept

let print_size () = Printf.printf "%d\n" ((Gc.stat ()).heap_words * (Sys.word_size / 8))

let () =
  let domains = List.init 3 (fun _ -> Domain.spawn keep) in
  List.iter (fun _ -> Semaphore.Counting.acquire ready) domains;
  print_size ();
  List.iter (fun _ -> Semaphore.Counting.release leave) domains;
  let kept = List.map Domain.join domains in
  print_size ();
  ignore (Sys.opaque_identity kept)
