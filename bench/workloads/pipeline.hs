-- Threads that pass numbers down a line, each keeping the newest in a map and logging its progress.
-- The argument is how many numbers there are.
import Control.Concurrent
import Control.Monad
import qualified Data.Map.Strict as Map
import Debug.Trace (traceEventIO)
import System.Environment (getArgs)

stage :: Int -> MVar Int -> MVar Int -> Map.Map Int Int -> IO ()
stage number from to seen = do
  value <- takeMVar from
  when (value `mod` 16 == 0) $ traceEventIO ("stage " ++ show number ++ " at " ++ show (value `mod` 1000))
  putMVar to $! value + 1
  stage number from to $! foldr (\key -> Map.insert (key `mod` 251) value) seen [value .. value + 7]

main :: IO ()
main = do
  [count] <- map read <$> getArgs
  links <- replicateM 5 newEmptyMVar
  forM_ (zip3 [1 ..] links (tail links)) $ \(number, from, to) -> forkIO (stage number from to Map.empty)
  _ <- forkIO $ mapM_ (putMVar (head links)) [1 .. count]
  replicateM_ count (takeMVar (last links))
