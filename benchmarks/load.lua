-- For wrk: sends the requests in a file, round and round. Arguments: the file, and the mark of a serial number.
-- In the file, NUL ends each request.

local heads, tails, sent, run = {}, {}, 0, nil

function init(args)
  run = args[1]:match("([^/]*)$") .. "-"  -- the file's name is random, so no two runs share a serial number
  for message in io.open(args[1], "rb"):read("*a"):gmatch("(%Z+)%z") do
    local first, last = message:match("^[^\r]*"):find(args[2], 1, true)
    heads[#heads + 1] = first and message:sub(1, first - 1) or message
    tails[#heads] = first and message:sub(last + 1)
  end
end

function request()
  local turn = sent % #heads + 1
  sent = sent + 1
  return tails[turn] and heads[turn] .. run .. sent .. tails[turn] or heads[turn]
end

function done(summary)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(summary.requests, summary.duration, failed)
end
