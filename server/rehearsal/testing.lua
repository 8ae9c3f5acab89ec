-- What `troupe` has in a pack's tests, beyond what it has in scripts.
local native = ...

local function ask(name)
  return native.bind("test." .. name)
end
local join, leave, does, sees = ask("join"), ask("leave"), ask("does"), ask("sees")
local messages, wait, restart, errors = ask("messages"), ask("wait"), ask("restart"), ask("errors")

troupe.test = native.registrar("test")
troupe.on, troupe.command, troupe.timer, troupe.refuse = nil, nil, nil, nil

function troupe.wait(seconds)
  wait { seconds = seconds }
end

function troupe.restart()
  restart {}
end

function troupe.errors()
  return errors {}
end

local function spell(value)
  if type(value) == "string" then return ("%q"):format(value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for key, field in pairs(value) do
    parts[#parts + 1] = (key == #parts + 1 and "" or tostring(key) .. " = ") .. spell(field)
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

local function are_same(one, other)
  if type(one) ~= "table" or type(other) ~= "table" then return one == other end
  for key, field in pairs(one) do
    if not are_same(field, other[key]) then return false end
  end
  for key in pairs(other) do
    if one[key] == nil then return false end
  end
  return true
end

function troupe.same(actual, expected)
  if are_same(actual, expected) then return end
  error(("expected %s, but it is %s"):format(spell(expected), spell(actual)), 0)
end

local Player = {}
Player.__index = Player

function troupe.join(name, options)
  join { name = name, options = options }
  return setmetatable({ name = name }, Player)
end

function Player:does(line)
  return does { name = self.name, line = line }
end

function Player:refused(line)
  local done, refusal = pcall(does, { name = self.name, line = line })
  if done then error(("%s was not refused: %s"):format(self.name, line), 0) end
  -- The test expects it, so a mistake that it caused does not fail the test.
  if refusal.code == "script_error" or refusal.code == "bad_request" then errors {} end
  return refusal.code, refusal.message
end

function Player:sees(other)
  return sees { name = self.name, other = other }
end

function Player:messages(topic)
  return messages { name = self.name, topic = topic }
end

function Player:sheet()
  return troupe.character(self.name).sheet
end

function Player:leave()
  leave { name = self.name }
end
