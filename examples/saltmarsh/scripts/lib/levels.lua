local levels = {}

local highest = 20

-- Level 2 takes 100 experience, level 3 takes 400, and level 4 takes 900.
local function level_for(experience)
  return math.min(1 + math.floor(math.sqrt(experience / 100)), highest)
end

function levels.award(who, experience)
  local total = troupe.run { op = "add", character = who, property = "experience", amount = experience }
  local level = level_for(total.value)
  if level <= troupe.character(who).sheet.attributes.level.base then return end
  troupe.run { op = "set_base", character = who, attribute = "level", value = level }
  troupe.run { op = "message", near = who, topic = "level_up", data = { who = who, level = level } }
end

return levels
