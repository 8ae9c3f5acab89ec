local levels = require "lib.levels"
local purse = require "lib.purse"

local dens = {
  wilds = { { 8, 0, 6 }, { 14, 0, 12 }, { 16, 0, 4 } },
  crypt = { { 0, 0, 7 } },
}
local sight_metres, seconds_between_bites = 15, 1.5
local experience, garnet_percent = 100, 10

local function is_wolf(who)
  local character = troupe.character(who)
  return character.creature and character.sheet.body == "wolf"
end

local function is_alive(who)
  return troupe.character(who).sheet.vitals.health.now > 0
end

local function sees(wolf, quarry)
  for _, other in ipairs(troupe.near(wolf, sight_metres)) do
    if other == quarry then return true end
  end
  return false
end

-- A creature revives where it was spawned, so a wolf comes back at its den.
troupe.on("zone_opened", function(e)
  for _, den in ipairs(dens[e.zone] or {}) do
    troupe.run { op = "spawn", template = "wolf", zone = e.zone, position = den }
  end
end)

-- The key makes a new quarry replace the last.
local function hunt(wolf, quarry, seconds)
  troupe.run {
    op = "schedule", character = wolf, timer = "hunt", key = "quarry",
    seconds = seconds, args = { quarry = quarry },
  }
end

troupe.on("blow", function(e)
  if e.source and is_wolf(e.character) then hunt(e.character, e.source, 0.5) end
end)

troupe.timer("hunt", function(wolf, args)
  if not is_alive(wolf) then return end
  if sees(wolf, args.quarry) and is_alive(args.quarry) then
    local line = ('follow "%s"; attack "%s"'):format(args.quarry, args.quarry)
    troupe.run { op = "command", character = wolf, line = line }
    hunt(wolf, args.quarry, seconds_between_bites)
  else
    troupe.run { op = "command", character = wolf, line = "wander 2" }
  end
end)

troupe.on("death", function(e)
  if not is_wolf(e.character) then return end
  local where = troupe.character(e.character).position
  troupe.run { op = "grant", item = "pelt", count = troupe.random(1, 3), zone = e.zone, position = where }
  if troupe.random(1, 100) <= garnet_percent then
    troupe.run { op = "grant", item = "garnet", zone = e.zone, position = where }
  end
end)

-- The source of a poison is whoever cast it, and may be gone by now.
troupe.on("death", function(e)
  if not (is_wolf(e.character) and sees(e.character, e.source)) then return end
  if not troupe.character(e.source).account then return end
  purse.reward(e.source, troupe.random(2, 6))
  levels.award(e.source, experience)
end)
