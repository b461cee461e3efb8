export { default } from "./multiobjective.js";
