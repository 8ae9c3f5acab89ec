troupe.on("blow", function(e)
  if not e.source then return end
  local chance = troupe.character(e.source).sheet.attributes.crit.effective
  if troupe.random(1, 100) > chance then return end
  troupe.run { op = "message", near = e.character, topic = "critical", data = { who = e.character } }
  return e.amount * 2
end)

-- Otherwise anyone could kill the vendor, or a horse under its rider.
local violent = { strike = true, maul = true, bash = true, envenom = true }

troupe.on("verb", function(e)
  if e.zone == "town" and violent[e.verb] then troupe.refuse("Nobody fights in town.") end
end)
