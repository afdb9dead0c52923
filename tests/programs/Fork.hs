-- Allocates, forks, and leaves one marker in each process. Prints the child's pid, and exits with 3.
import Control.Exception (evaluate)
import Debug.Trace (traceMarkerIO)
import System.Exit (ExitCode (ExitFailure), exitWith)
import System.Posix.Process (forkProcess, getProcessStatus)

main :: IO ()
main = do
  traceMarkerIO "before"
  _ <- evaluate (length (reverse [1 .. 1000000 :: Int]))
  child <- forkProcess (mapM_ traceMarkerIO (replicate 1000 "child"))
  _ <- getProcessStatus True False child
  traceMarkerIO "after"
  print child
  exitWith (ExitFailure 3)
