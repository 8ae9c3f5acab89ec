-- Makes the globals that scripts see. It returns the function that loads and freezes them.
local native = ...
local contents, sorted_keys, raw_metatable = native.contents, native.sorted_keys, native.metatable
local frozen, thawed = native.frozen, {}
local error, pcall, type, select, tostring = error, pcall, type, select, tostring
local raw_next, raw_get, raw_set, raw_length = next, rawget, rawset, rawlen
local get_metatable, set_metatable = getmetatable, setmetatable
local concat, move = table.concat, table.move

local function fail(message, ...)
  error(message:format(...), 0)
end

collectgarbage, dofile, load, loadfile, warn = nil, nil, nil, nil, nil
string.dump, math.randomseed = nil, nil
get_metatable("").__metatable = false
native.list.__metatable = false
native.refusal.__metatable = false
function native.refusal.__tostring(refusal)
  return refusal.code .. ": " .. refusal.message
end

troupe = { refuse = native.refuse, log = native.log }
print = native.log
for _, name in ipairs { "on", "command", "timer" } do troupe[name] = native.registrar(name) end
for _, name in ipairs { "run", "character", "zone", "near", "random", "definition", "now" } do
  troupe[name] = native.bind(name)
end

function troupe.list(elements)
  if elements and raw_metatable(elements) == native.list then return elements end
  if frozen[elements] then elements = move(elements, 1, #elements, 1, {}) end
  return set_metatable(elements or {}, native.list)
end

local random = troupe.random
function math.random(low, high)
  if low == nil then return random(0, (1 << 30) - 1) / (1 << 30) end
  return high == nil and random(1, low) or random(low, high)
end

-- The same order in every run.

function pairs(subject)
  local meta = raw_metatable(subject)
  local own = meta and raw_get(meta, "__pairs")
  if own then return own(subject) end
  local fields = contents(subject)
  local keys, at = sorted_keys(fields), 0
  return function()
    while true do
      at = at + 1
      local key = keys[at]
      if key == nil then return nil end
      local value = raw_get(fields, key)
      if value ~= nil then return key, value end
    end
  end, subject, nil
end

function next(subject, after)
  local fields = contents(subject)
  local keys
  if after == nil then
    keys = sorted_keys(fields)
    return keys[1], raw_get(fields, keys[1])
  end
  -- Its field may have been cleared since.
  local all = { [after] = true }
  for key in raw_next, fields do all[key] = true end
  keys = sorted_keys(all)
  for at = 1, #keys do
    if keys[at] == after then return keys[at + 1], raw_get(fields, keys[at + 1]) end
  end
end

-- Lua's own picks its pivots by the clock, which reorders elements that tie.
function table.sort(list, before)
  before = before or function(a, b) return a < b end
  local count, width = #list, 1
  local from, to = move(list, 1, count, 1, {}), {}
  while width < count do
    for start = 1, count, 2 * width do
      local middle = start + width <= count and start + width or count + 1
      local finish = middle + width <= count and middle + width or count + 1
      local left, right = start, middle
      for at = start, finish - 1 do
        if left < middle and (right == finish or not before(from[right], from[left])) then
          to[at], left = from[left], left + 1
        else
          to[at], right = from[right], right + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  move(from, 1, count, 1, list)
end

-- Lua's own runs the handler where no instruction is counted.
function xpcall(call, handler, ...)
  local function finish(ok, ...)
    if ok then return true, ... end
    return false, (handler(...))
  end
  return finish(pcall(call, ...))
end

-- A frozen table is empty, and reads through to its contents.

local function refuse_change(subject, key)
  fail("cannot set '%s': %s frozen once loaded. Use a local, a property or a timer",
    tostring(key), subject == _ENV and "globals are" or "a file's tables are")
end

function rawget(subject, key)
  return raw_get(contents(subject), key)
end

function rawlen(subject)
  return raw_length(frozen[subject] or subject)
end

function rawset(subject, key, value)
  if frozen[subject] then refuse_change(subject, key) end
  return raw_set(subject, key, value)
end

function getmetatable(subject)
  local meta = get_metatable(subject)
  return meta and thawed[meta] or meta or nil
end

function setmetatable(subject, meta)
  meta = meta and frozen[meta] or meta
  if type(meta) == "table" and (raw_get(meta, "__gc") ~= nil or raw_get(meta, "__mode") ~= nil) then
    fail("a metatable cannot have __gc or __mode, which act whenever the collector runs")
  end
  return set_metatable(subject, meta)
end

local function reachable_tables(roots)
  local tables, seen, waiting = {}, {}, { roots }
  local function meet(value)
    if (type(value) == "table" or type(value) == "function") and not seen[value] then
      seen[value] = true
      waiting[#waiting + 1] = value
    end
  end
  local function meet_all(...)
    for at = 1, select("#", ...) do meet((select(at, ...))) end
  end
  while #waiting > 0 do
    local value = waiting[#waiting]
    waiting[#waiting] = nil
    if type(value) == "function" then
      meet_all(native.upvalues(value))
    else
      tables[#tables + 1] = value
      if raw_metatable(value) ~= native.list then meet(raw_metatable(value)) end
      for key, field in raw_next, value do meet_all(key, field) end
    end
  end
  return tables
end

local function seal(subject)
  local fields, old = frozen[subject], raw_metatable(subject)
  local meta = { __len = function() return raw_length(fields) end, __metatable = old or false }
  for key, value in raw_next, old and (frozen[old] or old) or {} do meta[key] = value end
  local inherited = meta.__index
  if type(inherited) == "function" then
    set_metatable(fields, { __index = function(_, key) return inherited(subject, key) end })
  elseif inherited then
    set_metatable(fields, { __index = inherited })
  end
  meta.__index, meta.__newindex, meta.__gc, meta.__mode = fields, refuse_change, nil, nil
  for key in raw_next, fields do raw_set(subject, key, nil) end
  native.force_metatable(subject, meta)
end

local function freeze(roots)
  local tables = reachable_tables(roots)
  for at = 1, #tables do
    local fields = {}
    for key, value in raw_next, tables[at] do fields[key] = value end
    frozen[tables[at]], thawed[fields] = fields, tables[at]
  end
  for at = 1, #tables do seal(tables[at]) end
end

-- Each file runs once, whether it is required or not.

local chunks, results, running = {}, {}, {}

local function run_file(path)
  if results[path] ~= nil then return results[path] end
  for at = 1, #running do
    if running[at] == path then
      fail("these files require each other: %s, %s", concat(running, ", ", at), path)
    end
  end
  running[#running + 1] = path
  local result = chunks[path]()
  running[#running] = nil
  results[path] = result == nil or result
  return results[path]
end

function require(name)
  local stem = native.folder .. tostring(name):gsub("%.", "/")
  local path = chunks[stem .. ".lua"] and stem .. ".lua" or stem .. "/init.lua"
  if not chunks[path] then fail("there is no file %s.lua to require", stem) end
  return run_file(path)
end

return function(compiled, handlers, keeps_state)
  chunks = compiled
  local paths = sorted_keys(chunks)
  for at = 1, #paths do run_file(paths[at]) end
  if not keeps_state then freeze { _ENV, results, move(handlers, 1, #handlers, 1, {}) } end
end
