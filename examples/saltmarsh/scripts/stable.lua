-- Creatures are not stored, so each start of the town brings them anew.
troupe.on("zone_opened", function(e)
  if e.zone ~= "town" then return end
  troupe.run { op = "spawn", template = "horse", zone = "town", position = { 4, 0, -3 } }
  troupe.run { op = "spawn", template = "cart", zone = "town", position = { -4, 0, -3 } }
end)
