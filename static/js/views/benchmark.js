export { LandscapeView as default } from "./landscape/view.js";
