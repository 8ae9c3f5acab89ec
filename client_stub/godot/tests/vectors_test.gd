extends "suite.gd"


func test_every_vector_derives_as_recorded() -> void:
	var content := TroupeContent.from_bytes((await fetch_content()).to_bytes())
	var count := 0
	for file: String in DirAccess.get_files_at(setting("vectors")):
		if not file.ends_with(".json"):
			continue
		var text := FileAccess.get_file_as_string(setting("vectors").path_join(file))
		for vector: Dictionary in JSON.parse_string(text):
			var look := content.read("look", {"state": vector["state"], "tick": vector["tick"]})
			for part: String in ["appearance", "activity"]:
				same([vector["about"], look.get(part)], [vector["about"], vector[part]])
			count += 1
	check(count > 0, "there are vectors")
	print("note: %d vectors agree" % count)


func test_bad_content_and_bad_states_are_refused() -> void:
	same(TroupeContent.from_bytes("not content".to_utf8_buffer()), null)
	same(TroupeContent.from_bytes(PackedByteArray()), null)
	var content := await fetch_content()
	same(content.read("look", {"state": {"body": "dragon"}, "tick": 0}), {})
	check("dragon" in TroupeLibrary.error_message(), "the error names the body")
