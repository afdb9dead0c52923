-- Grows a list, says what it was given, and exits with 3.
import Control.Monad (forM_)
import Debug.Trace (traceEventIO, traceMarkerIO)
import System.Environment (getArgs, lookupEnv)
import System.Exit (ExitCode (ExitFailure), exitWith)
import System.Mem (performGC)

{-# NOINLINE step #-}
step :: Int -> Int
step number = number * 3

main :: IO ()
main = do
  traceMarkerIO "start"
  let numbers = map step [1 .. 50000]
  forM_ [10000, 30000, 50000] $ \count -> sum (take count numbers) `seq` performGC
  traceEventIO ("length " ++ show (length numbers))
  getArgs >>= print
  lookupEnv "GHCRTS" >>= print
  exitWith (ExitFailure 3)
