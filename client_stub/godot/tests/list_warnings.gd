extends SceneTree
## Prints the warnings that this Godot gives by default.


func _initialize() -> void:
	for property: Dictionary in ProjectSettings.get_property_list():
		var key: String = property["name"]
		if key.begins_with("debug/gdscript/warnings/") and is_same(ProjectSettings.get(key), 1):
			print("warning ", key.get_file())
	quit()
