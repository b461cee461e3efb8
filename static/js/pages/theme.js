// A blocking script, unlike the modules, so that a page never flashes in the wrong theme.
{
  const root = document.documentElement;
  const preferenceNames = ["theme", "contrast"];
  if (matchMedia("(prefers-contrast: more)").matches) root.dataset.contrast = "more";
  for (const name of preferenceNames) if (localStorage[name]) root.dataset[name] = localStorage[name];

  for (const name of preferenceNames) {
    const savePreference = () => localStorage.setItem(name, root.dataset[name] ?? "");
    new MutationObserver(savePreference).observe(root, { attributeFilter: [`data-${name}`] });
  }
}
