import type { Property, PropertyValue } from "../api/types";
import type { Context } from "../page";
import { fill, h } from "../ui/dom";
import { choice, numberInput, picker, textInput } from "../ui/forms";
import { field } from "../ui/parts";
import { ask } from "./dialog";
import { ledgerNote, transaction } from "./transaction";

interface Editor {
  control: HTMLElement;
  value: () => PropertyValue;
}

function editorOf(type: Property["type"] | undefined): Editor {
  if (type === "bool") {
    const control = choice({ true: "true", false: "false" });
    return { control, value: () => control.value === "true" };
  }
  if (type === "int") {
    const control = numberInput({ min: Number.MIN_SAFE_INTEGER, max: Number.MAX_SAFE_INTEGER });
    return { control, value: () => control.valueAsNumber };
  }
  const control = textInput({ required: false, maxlength: 255 });
  return { control, value: () => control.value };
}

/** `subject` is the op's fields that say whose property it is. */
export function askProperty(
  context: Context,
  on: Property["on"],
  name: string,
  subject: object,
): void {
  const properties = context.monitor.catalog.properties.filter((each) => each.on === on);
  const { select, offer } = picker();
  offer(properties.map(({ key }) => ({ key, name: key })));
  const valueField = h("div");
  let editor = editorOf(undefined);
  const offerEditor = () => {
    editor = editorOf(properties.find(({ key }) => key === select.value)?.type);
    fill(valueField, field("Value", editor.control));
  };
  select.addEventListener("input", offerEditor);
  offerEditor();
  const note = ledgerNote();
  ask(context, {
    title: `Set a property of ${name}`,
    body: [field("Property", select), valueField, note.field],
    verb: "Set",
    action: () => {
      const op = { op: "set", ...subject, property: select.value, value: editor.value() };
      return transaction(note, op, ({ value }: { value: PropertyValue }) => [
        `The ${op.property} of ${name} is now ${JSON.stringify(value)}.`,
      ]);
    },
  });
}
