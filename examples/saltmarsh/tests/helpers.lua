local helpers = {}

function helpers.join(name, class)
  return troupe.join(name, { template = class or "warrior" })
end

function helpers.give(player, key, count)
  return troupe.run { op = "grant", character = player.name, item = key, count = count }.id
end

function helpers.attribute(player, key)
  return player:sheet().attributes[key].effective
end

function helpers.gold(player)
  return player:sheet().currencies.gold
end

function helpers.item(player, key)
  for _, item in ipairs(player:sheet().items) do
    if item.key == key then return item end
  end
end

function helpers.health(who)
  return troupe.character(who).sheet.vitals.health.now
end

-- Takes the player to the wilds, and gives the wolf that is nearest to the gate.
function helpers.meet_wolf(player)
  player:does("goto gate; enter gate; follow Wolf; stop")
  return troupe.near(player.name, 2)[1]
end

return helpers
