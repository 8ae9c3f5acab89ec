class_name TroupeJson
## JSON on its way to and from the library.


static func write(value: Variant) -> String:
	return JSON.stringify(_with_whole_numbers(value), "", false, true)


## Gives [param otherwise] for null, and for the "" of a failed call.
static func read(text: String, otherwise: Variant) -> Variant:
	return otherwise if text == "" or text == "null" else JSON.parse_string(text)


# Godot reads 17 as a float and writes it back as 17.0, which is no entity or tick to the library.
static func _with_whole_numbers(value: Variant) -> Variant:
	if value is float:
		var number: float = value
		if number == floorf(number) and absf(number) <= 1 << 53:
			return int(number)
	elif value is Array:
		var elements: Array = value
		return elements.map(_with_whole_numbers)
	elif value is Dictionary:
		var members := {}
		for key: Variant in value:
			members[key] = _with_whole_numbers(value[key])
		return members
	return value
