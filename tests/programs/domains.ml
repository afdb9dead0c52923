(* Two domains each write so many numbered events, in bursts. Then the program exits, kills itself,
   raises, executes itself again or prints its count of minor collections, as it is told. *)
type Runtime_events.User.tag += Step

let step = Runtime_events.User.register "step" Step Runtime_events.Type.int

let work count () =
  for number = 1 to count do
    Runtime_events.User.write step number;
    if number mod 2000 = 0 then (Gc.minor (); Unix.sleepf 0.001)
  done

let () =
  let count = int_of_string Sys.argv.(1) in
  let other = Domain.spawn (work count) in
  work count ();
  Domain.join other;
  match Sys.argv.(2) with
  | "kill" -> Unix.kill (Unix.getpid ()) Sys.sigkill
  | "raise" -> raise Exit
  | "exec" -> Unix.execv Sys.executable_name [| "domains"; Sys.argv.(1); "exit" |]
  | "count" -> print_int (Gc.quick_stat ()).minor_collections
  | _ -> ()
