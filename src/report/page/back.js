// The link to the index holds only while the result is in the folder that it was written to. If it
// has been moved, the index says in the address how far up it is, and else there is no way back.
{
  const back = document.getElementById("back");
  const [, depth] = location.hash.match(/^#up=(\d)$/) ?? [];
  const folder = decodeURIComponent(location.pathname).replace(/\/[^/]*$/, "");
  if (depth) back?.querySelector("a")?.setAttribute("href", `${"../".repeat(+depth)}index.html`);
  else if (!folder.endsWith(`/${back?.dataset.folder}`)) back?.remove();
}
