local purse = {}

-- Too little gold refuses the command with `not_enough`.
function purse.charge(who, gold)
  troupe.run { op = "pay", currency = "gold", from = who, amount = gold }
end

function purse.reward(who, gold)
  troupe.run { op = "pay", currency = "gold", to = who, amount = gold }
end

return purse
