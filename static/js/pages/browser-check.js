// Tells the user of an unsupported browser so. This is a classic script in old syntax, so that such a browser runs it.
{
  // Each of these came with the oldest supported version of one browser: Safari, Chrome and Firefox, in that order.
  const isSupported =
    "supports" in HTMLScriptElement &&
    HTMLScriptElement.supports("importmap") &&
    CSS.supports("grid-template-columns", "subgrid") &&
    CSS.supports("selector(:has(a))");
  if (!isSupported) {
    const notice = document.createElement("p");
    notice.setAttribute("role", "alert");
    notice.style.cssText = "margin: 0; padding: 1em; background: #fff3cd; color: #000; font: 1rem sans-serif";
    notice.textContent =
      "This browser is too old for Evoscope, so this page may not work. " +
      "It needs iOS or Safari 16.4, Chrome or Edge 117, or Firefox 121, or later.";
    document.body.prepend(notice);
  }
}
