class_name TroupeColors
extends RefCounted
## Which colour each material of one appearance takes, by the material's name.

const UNDYED: Array = [100, 100, 100]

var _tints: Dictionary[String, Color] = {}
var _paints: Dictionary[String, Color] = {}


## [param body] is the wardrobe's entry for the appearance's body.
func _init(appearance: Dictionary, body: Dictionary) -> void:
	var tints: Dictionary = body.get("tints", {})
	for choice: String in appearance["looks"]:
		var options: Dictionary = tints.get(choice, {})
		var tint: String = options.get(appearance["looks"][choice], "")
		_tints[choice] = Color.from_string(tint, Color.WHITE)
	var textures: Dictionary = appearance["textures"]
	for part: String in appearance["colors"]:
		var layers: Array = textures.get(part, [])
		if layers.is_empty():
			var rgb: PackedByteArray = appearance["colors"][part]
			_paints[part] = Color.from_rgba8(rgb[0], rgb[1], rgb[2])
		else:
			var dye: Array = layers[-1]["dye"]
			_paints[part] = _color(dye)


## [param plain] is the material's own colour, and [param dye] that of what it is on, in percents.
func albedo(material: String, plain: Color, dye: Array) -> Color:
	var name := material.get_slice(".", 0)
	if _tints.has(name):
		return _times(plain, _tints[name])
	if _paints.has(name):
		return Color(_paints[name], plain.a)
	return plain if name.begins_with("fixed") else _times(plain, _color(dye))


static func _color(percents: PackedFloat64Array) -> Color:
	return Color(percents[0] / 100, percents[1] / 100, percents[2] / 100)


# Both are sRGB, as an albedo is, but light multiplies in linear space.
static func _times(first: Color, second: Color) -> Color:
	return (first.srgb_to_linear() * second.srgb_to_linear()).linear_to_srgb()
