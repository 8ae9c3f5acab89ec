class_name TroupeJson
## JSON on its way to and from the library.


static func write(value: Variant) -> String:
	return JSON.stringify(value, "", false, true)


## Gives [param otherwise] for null, and for the "" of a failed call.
static func read(text: String, otherwise: Variant) -> Variant:
	return otherwise if text == "" or text == "null" else JSON.parse_string(text)
