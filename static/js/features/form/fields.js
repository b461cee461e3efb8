/** Flattens the config's JSON Schema into the list of fields that apply to a setup. */

/** @import { Json } from "../../api/types.js" */

/**
 * @typedef {object} Field
 * @property {"part" | "addon" | "rate" | "enum" | "boolean" | "number" | "text" | "list"} type
 * @property {string[]} path The path of the parent object.
 * @property {string} name
 * @property {string} id Its dotted path, as errors name it.
 * @property {Json} schema With references resolved and the null type removed.
 * @property {any} value
 * @property {boolean} nullable
 * @property {boolean} live Whether it can change during a run.
 * @property {boolean} basic Whether it is visible while its section is collapsed.
 * @property {Json[]} options For a component, the schemas of the compatible kinds; for a rate, those of its units.
 */

/** @typedef {{path: string[], live: boolean, basic: boolean, algorithmKind?: string}} FieldContext */

const RATE_FIELDS = ["per_gene", "per_child"];

/** @param {Json} variant */
export const getKind = (variant) => variant.properties.kind.const;

export class FieldReader {
  /**
   * @param {Json} schema @param {Record<string, string[]>} choices The compatible kinds, by field name.
   * @param {string} [goal] The problem's goal, since some fields apply to only one goal.
   * @param {Record<string, string[]>} [rivalChoices] The compatible kinds for the second population of a co-evolution.
   */
  constructor(schema, choices, goal, rivalChoices = {}) {
    this.schema = schema;
    this.goal = goal;
    this.choices = choices;
    this.rivalChoices = rivalChoices;
  }

  /** Returns the fields of the top-level section `name` of `setup`. @param {string} name @param {Json} setup */
  readSection(name, setup) {
    const live = name === "algorithm" || name === "stop";
    const [sectionField, ...childFields] = this.#readField(name, this.schema, setup, {
      path: [],
      live,
      basic: true,
      algorithmKind: setup.algorithm?.kind,
    });
    if (name === "problem" || name === "stop") return childFields;
    return [
      { ...sectionField, live: false, basic: name === "seed" || sectionField.options.length > 1 },
      ...childFields,
    ];
  }

  /** @param {Json} schema @returns {Json} */
  #resolveSchema({ $ref, anyOf, ...keywords }) {
    if ($ref) return this.#resolveSchema({ ...this.schema.$defs[$ref.split("/").pop()], ...keywords });
    if (!anyOf) return keywords;
    const nonNullSchemas = /** @type {Json[]} */ (anyOf).filter(({ type }) => type !== "null");
    return {
      ...this.#resolveSchema(nonNullSchemas[0]),
      ...keywords,
      nullable: nonNullSchemas.length < anyOf.length,
    };
  }

  /** @param {string} name @param {Json} parentSchema @param {Json} values @param {FieldContext} context @returns {Field[]} */
  #readField(name, parentSchema, values, context) {
    const schema = this.#resolveSchema(parentSchema.properties[name]);
    const value = values[name] ?? null;
    const isApplicable = Object.entries(schema.when ?? {}).every(([dependencyName, allowedValues]) =>
      allowedValues.includes(values[dependencyName] ?? null),
    );
    if (schema.goal && this.goal && schema.goal !== this.goal) return [];
    if (schema.ignored_by?.includes(context.algorithmKind)) return [];
    const type = getFieldType(name, schema);
    if (!type || !isApplicable || schema.widget === "none" || (type === "rate" && value === null)) return [];

    const { path } = context;
    const live = context.live && schema.live !== false;
    const isInUse =
      isOffByDefault(schema) && value !== null && value.kind !== "none" && path[0] !== "problem";
    const basic = !path.length || (context.basic && Boolean(schema.basic || isInUse));
    const id = [...path, name].join(".");
    /** @type {Field} */
    const field = {
      type,
      path,
      name,
      id,
      schema,
      value,
      nullable: !!schema.nullable,
      live,
      basic,
      options: [],
    };
    let childSchema = type === "addon" ? schema : undefined;
    if (type === "rate") {
      const units = RATE_FIELDS.filter((rate) => rate in parentSchema.properties);
      field.options = units.map((rate) => ({ ...this.#resolveSchema(parentSchema.properties[rate]), rate }));
    }
    if (type === "part") {
      const choices = path.includes("rivals") ? this.rivalChoices : this.choices;
      if (choices[name]?.length === 0) return [];
      const isCompatible = (/** @type {string} */ kind) =>
        kind === value?.kind || (choices[name]?.includes(kind) ?? true);
      const variants = /** @type {Json[]} */ (schema.oneOf ?? [schema]).map((variant) =>
        this.#resolveSchema(variant),
      );
      if (value && !variants.some((variant) => getKind(variant) === value.kind))
        variants.push(createStoredVariant(value));
      if (variants.length === 1 && getKind(variants[0]) === "none") return [];
      field.options = variants.filter((variant) => isCompatible(getKind(variant)));
      childSchema = field.options.find((variant) => getKind(variant) === value?.kind);
    }
    if (!childSchema || value === null) return [field];
    const childContext = { ...context, path: [...path, name], live, basic };
    // An earlier version of a user's code may lack settings that the schema has.
    const names = Object.keys(childSchema.properties).filter(
      (key) => key !== "kind" && (!value.version || key in value),
    );
    return [field, ...names.flatMap((key) => this.#readField(key, childSchema, value, childContext))];
  }
}

/** Returns a schema for the user's component `value`, which the server's current file does not declare. @param {Json} value */
function createStoredVariant({ kind, missing_code }) {
  const description = missing_code
    ? `This server lacks its code, from ${missing_code.file}.`
    : "A stored copy: the server's current file does not declare it.";
  return { title: kind, description, properties: { kind: { const: kind, default: kind } } };
}

/** Returns whether `schema` is disabled by default. Once enabled, such a field is visible in a collapsed section. @param {Json} schema */
function isOffByDefault(schema) {
  return schema.default?.kind === "none" || (schema.nullable && schema.default == null);
}

/** @param {string} name @param {Json} schema @returns {Field["type"] | undefined} */
function getFieldType(name, schema) {
  if (RATE_FIELDS.includes(name)) return "rate";
  if (schema.oneOf || schema.properties?.kind?.const) return "part";
  if (schema.properties) return "addon";
  if (schema.enum) return "enum";
  /** @type {Record<string, Field["type"]>} */
  const typesBySchemaType = {
    boolean: "boolean",
    integer: "number",
    number: "number",
    string: "text",
    array: "list",
  };
  return typesBySchemaType[schema.type];
}
