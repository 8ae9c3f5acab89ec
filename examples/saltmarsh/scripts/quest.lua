local ask = require "lib.ask"
local levels = require "lib.levels"
local purse = require "lib.purse"

local logs_wanted, gold, experience = 5, 25, 100

local function move_on(who, stage)
  troupe.run { op = "set", character = who, property = "log_quest", value = stage }
  return { stage = stage }
end

troupe.command("quest", function(who)
  ask.nearby(who, "Forester", 4)
  local stage = troupe.character(who).sheet.properties.log_quest
  if stage == "unasked" then return move_on(who, "asked") end
  if stage == "done" then troupe.refuse("You have brought all the logs I need.") end
  -- With too few logs this refuses, and nothing below it happens.
  troupe.run { op = "take", character = who, item = "log", count = logs_wanted }
  purse.reward(who, gold)
  levels.award(who, experience)
  return move_on(who, "done")
end)
