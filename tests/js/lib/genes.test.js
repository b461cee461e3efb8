import assert from "node:assert/strict";
import { test } from "node:test";
import { formatGene } from "../../../static/js/lib/genes.js";

const formatKindGene = (kind, gene, picture = {}) => formatGene({ genome: { kind }, picture }, gene);

test("formatGene writes a gene in its representation's notation", () => {
  assert.equal(formatKindGene("tour", 0), "1");
  assert.equal(formatKindGene("moves", 1), "→");
  assert.equal(formatKindGene("reals", 1.23456), "1.23");
  assert.equal(formatKindGene("tree", "sqrt"), "√");
  assert.equal(formatKindGene("integers", 1, { alphabet: "A B" }), "␣");
});
