-- Sets up a large table, and then serves requests, of which it remembers the last arg[1].
local limit = tonumber(arg[1])
local setup, journal = {}, {}
for index = 1, 20000 do setup[index] = ("s"):rep(200) .. index end
for request = 1, 15000 do
  local text = ("r"):rep(4000) .. request
  journal[request % limit] = text:sub(-500) -- the record
end
