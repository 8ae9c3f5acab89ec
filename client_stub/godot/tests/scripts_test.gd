extends "suite.gd"


func test_every_script_compiles() -> void:
	for folder: String in ["res://", "res://addons/troupe", "res://tests"]:
		for file: String in DirAccess.get_files_at(folder):
			if file.ends_with(".gd"):
				var script: GDScript = load(folder.path_join(file))
				check(script.can_instantiate() or script.is_abstract(), file + " compiles")
