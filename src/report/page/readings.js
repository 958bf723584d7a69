/**
 * Shows the values of the mark that is nearest the pointer, or that the arrow keys have reached.
 * @param {HTMLElement} figure
 */
function showReadings(figure) {
  const marks = [...figure.querySelectorAll(".readings circle")];
  const output = figure.querySelector("output");
  let current = -1;

  /** @param {number} index */
  const show = (index) => {
    const mark = marks[index];
    if (!mark || !output || index === current) return;
    marks[current]?.classList.remove("current");
    mark.classList.add("current");
    output.value = mark.textContent ?? "";
    current = index;
  };

  /** @param {PointerEvent} event */
  const showNearest = (event) => {
    const distances = marks.map((mark) => {
      const { x, y, width, height } = mark.getBoundingClientRect();
      return Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
    });
    show(distances.indexOf(distances.reduce((a, b) => Math.min(a, b), Infinity)));
  };

  figure.addEventListener("pointermove", showNearest);
  figure.addEventListener("pointerdown", showNearest);
  figure.addEventListener("focus", () => show(Math.max(current, 0)));
  figure.addEventListener("keydown", (event) => {
    if (event.target !== figure) return;
    const last = marks.length - 1;
    const index = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: last }[
      event.key
    ];
    if (index === undefined || event.altKey) return;
    event.preventDefault();
    show(index);
  });
}

document.querySelectorAll("figure").forEach(showReadings);
