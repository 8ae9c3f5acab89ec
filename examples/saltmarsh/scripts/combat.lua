troupe.on("blow", function(e)
  if not e.source then return end
  local chance = troupe.character(e.source).sheet.attributes.crit.effective
  if troupe.random(1, 100) > chance then return end
  troupe.run { op = "message", near = e.character, topic = "critical", data = { who = e.character } }
  return e.amount * 2
end)
