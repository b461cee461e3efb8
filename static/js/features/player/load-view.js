/**
 * Imports the view class for `kind`. Views are resolved by filename, so they need no registration.
 * @param {string} kind
 * @returns {Promise<typeof import("../../lib/view.js").View>}
 */
export async function loadView(kind) {
  return (await import(`../../views/${encodeURIComponent(kind)}.js`)).default;
}
