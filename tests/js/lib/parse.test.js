import assert from "node:assert/strict";
import { test } from "node:test";
import {
  formatList,
  formatNumberInput,
  ParseError,
  parseList,
  parseNumber,
} from "../../../static/js/lib/parse.js";

const PAIRS = { items: { type: "array", maxItems: 2 } };
const INTEGERS = { items: { type: "integer" } };
const { PI } = Math;

test("parseNumber reads numbers as people type them", () => {
  const cases = {
    " 12 ": 12,
    "−0.5": -0.5,
    "1E-3": 0.001,
    ".5": 0.5,
    "0,8": 0.8,
    "0,125": 0.125,
    "-5,12": -5.12,
    "1.500": 1.5,
    "1,000,000": 1e6,
    "1,234.5": 1234.5,
    "1.234,5": 1234.5,
    "10 000": 1e4,
    "10^6": 1e6,
    "1/50": 0.02,
    "-pi": -PI,
    "2 * Pi": 2 * PI,
    "π/2": PI / 2,
  };
  for (const [text, expected] of Object.entries(cases)) assert.equal(parseNumber(text), expected, text);
});

test("parseNumber uses the schema to resolve separators and percentages", () => {
  assert.equal(parseNumber("1,500", { type: "integer" }), 1500);
  assert.equal(parseNumber("0,7 %", { maximum: 1 }), 0.007);
  assert.throws(() => parseNumber("1,500"), /“1500” or “1.500”/);
  assert.throws(() => parseNumber("1.000", { type: "integer" }), /“1000” or “1”/);
});

test("parseNumber rejects text that is not one finite number", () => {
  for (const text of [" ", "abc", "Infinity", "2O", "0x10", "1/0", "1 2", "5%", "-", "1,2,3", "1e999"])
    assert.throws(() => parseNumber(text), ParseError, text);
});

test("parseList tells separating commas from decimal commas", () => {
  const cases = {
    "[1, 2 3]": [1, 2, 3],
    "1,2,3": [1, 2, 3],
    "10,20": [10, 20],
    "100,200,300": [100, 200, 300],
    "1,5 2,5": [1.5, 2.5],
    "0,1; 0,25; 1": [0.1, 0.25, 1],
    "0.1,0.2 0.3": [0.1, 0.2, 0.3],
    "1,-2,": [1, -2],
    "": [],
  };
  for (const [text, expected] of Object.entries(cases)) assert.deepEqual(parseList(text, {}), expected, text);
  assert.deepEqual(parseList("1,2 3,4", INTEGERS), [1, 2, 3, 4]);
});

test("parseList asks about a list with two readings", () => {
  for (const text of ["0,5", "0,1, 0,2", "10, 1,000", "1 000 2 000", "1,500 2,500"])
    assert.throws(() => parseList(text, {}), /Does .* mean .* or/, text);
  assert.throws(() => parseList("500 1,500", INTEGERS), /“1500” or “1, 500”/);
  assert.throws(() => parseList("-5,12; 5,12", PAIRS), /“-5.12, 5.12” or “-5, 12; 5, 12”/);
});

test("parseList reads pairs", () => {
  const cases = {
    "0,10": "0, 10",
    "(0,15) (-1,1)": "0, 15; -1, 1",
    "[[0, 1], [2, 3]]": "0, 1; 2, 3",
    "-pi, pi": "-pi, pi",
    "-2 pi, 0": `${-2 * PI}, 0`,
    "0 pi": "0, pi",
    "3, 3": "3, 3",
    "-5; 5": "-5, 5",
    "-5.12,5.12": "-5.12, 5.12",
    "0,5 1,5; 2,5 3,5": "0.5, 1.5; 2.5, 3.5",
    "12,40; 7,25; 3,9; 1,1": "12, 40; 7, 25; 3, 9; 1, 1",
    "0,10,-4,4": "0, 10; -4, 4",
    "0 1,5": "0, 1.5",
  };
  for (const [text, expected] of Object.entries(cases))
    assert.equal(formatList(parseList(text, PAIRS)), expected, text);
});

test("parseList rejects incomplete pairs", () => {
  for (const text of ["1, 2, 3", "1 2 3; 4", "-5 to 5"])
    assert.throws(() => parseList(text, PAIRS), /pairs/, text);
});

test("parseList reads rows and tree genes", () => {
  assert.deepEqual(parseList("1 2 3\n4;", { items: { type: "array" } }), [[1, 2, 3], [4]]);
  assert.deepEqual(parseList("− x 2", { items: { anyOf: [] } }), ["-", "x", 2]);
  assert.deepEqual(parseList("+,x,-,2,1", { items: { anyOf: [] } }), ["+", "x", "-", 2, 1]);
});

test("parseList reads what formatList writes", () => {
  const values = [0, -1, 1000, 0.125, 1e-7, -2.5e21, PI, 1 / 3];
  for (const first of values) {
    for (const second of values) {
      assert.deepEqual(parseList(formatList([first, second]), {}), [first, second]);
      const pairs = [
        [first, second],
        [second, first],
      ];
      assert.deepEqual(parseList(formatList(pairs), PAIRS), pairs);
    }
  }
});

test("formatNumberInput keeps integers and typed decimals exact", () => {
  assert.deepEqual([2 ** 53 - 1, 0.123456, 1 / 3].map(formatNumberInput), [
    "9007199254740991",
    "0.123456",
    "0.3333",
  ]);
});
