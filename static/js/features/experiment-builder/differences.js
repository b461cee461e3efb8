/** Finds the fields that differ between variants, and derives default names from them. */

import { groupByKey } from "../../lib/collections.js";
import { formatNumberInput } from "../../lib/parse.js";
import { isJsonEqual } from "../../state/setup.js";
import { FieldReader, getKind } from "../form/fields.js";

/** @import { Json, ProblemDescription } from "../../api/types.js" */
/** @import { Field } from "../form/fields.js" */
/** @import { VariantDraft } from "./design.js" */

const MAX_FIELDS_IN_NAME = 3;
const MAX_NAME_LENGTH = 60;

/** @param {Json} schema @param {VariantDraft} variant */
export function readVariantFields(schema, { config, scene }) {
  const reader = new FieldReader(schema, scene.choices, scene.goal);
  return ["algorithm", "problem"].flatMap((section) => reader.readSection(section, config));
}

/** Returns the comparison key of `field`. Both units of a rate have the same key. @param {Field} field */
const getFieldKey = ({ type, id, path }) => (type === "rate" ? `${path} rate` : id);

/** Returns the value by which `field` is compared. For a component this is its kind, since its settings are separate fields. @param {Field} field */
function getComparableValue({ type, name, value }) {
  return type === "part" ? value?.kind : type === "addon" ? value !== null : [name, value];
}

/** Returns, for each of `variants`, the fields whose value differs in another variant. @param {Json} schema @param {VariantDraft[]} variants */
export function findDifferingFields(schema, variants) {
  const fieldsByVariant = variants.map((variant) => readVariantFields(schema, variant));
  const fieldsByKey = groupByKey(fieldsByVariant.flat(), getFieldKey);
  const isDiffering = (/** @type {Field} */ field) =>
    fieldsByKey
      .get(getFieldKey(field))
      ?.some((other) => !isJsonEqual(getComparableValue(other), getComparableValue(field)));
  return fieldsByVariant.map((fields) => fields.filter(isDiffering));
}

/** Returns a short description of `field` and its value. @param {Field} field */
export function describeField({ type, name, path, schema, value, options }) {
  const title = schema.title.toLowerCase();
  if (value === null || value === false || value.kind === "none") return `no ${title}`;
  if (type === "part") {
    const kind = options.find((option) => getKind(option) === value.kind)?.title ?? value.kind;
    return path.length && !kind.toLowerCase().includes(title) ? `${kind} ${title}` : kind;
  }
  if (type === "addon" || type === "boolean") return title;
  if (type === "rate") return `${formatNumberInput(value)} ${name.replace("_", " ")}`;
  if (type === "number")
    return [...path.slice(1), name, formatNumberInput(value)].join(" ").replaceAll("_", " ");
  return type === "enum" ? (schema.labels?.[value] ?? `${title} ${value}`) : `its own ${title}`;
}

/**
 * Returns a unique default name for each of `variants`.
 * @param {VariantDraft[]} variants @param {Field[][]} differing @param {ProblemDescription["presets"]} presets
 */
export function generateDefaultNames(variants, differing, presets) {
  const usedNames = new Set(variants.map(({ name }) => name));
  return variants.map(({ name: customName, asPreset }, index) => {
    const description = differing[index].slice(0, MAX_FIELDS_IN_NAME).map(describeField).join(", ");
    const baseName = presets.find(({ name }) => name === asPreset)?.title ?? (description || "Variant");
    const stem = baseName.charAt(0).toUpperCase() + baseName.slice(1, MAX_NAME_LENGTH);
    let name = stem;
    for (let suffix = 2; usedNames.has(name); suffix++) name = `${stem} (${suffix})`;
    if (!customName) usedNames.add(name);
    return name;
  });
}
