// @ts-check
"use strict";
const text = /** @type {HTMLInputElement} */ (document.getElementById("text"));
const wanted = /** @type {HTMLSelectElement} */ (document.getElementById("status"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));
const laws = [.../** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll(".law"))];
const marks = /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("nav .mark"));
const contents = laws.map((law) => (law.textContent ?? "").toLowerCase());

/** @param {HTMLAnchorElement} mark @returns {HTMLDetailsElement} */
const lawOf = (mark) => /** @type {HTMLDetailsElement} */ (document.getElementById(mark.hash.slice(1)));

/** Shows the laws that have the chosen status and hold every typed word. @returns {void} */
function filter() {
  const words = text.value.toLowerCase().split(/\s+/);
  laws.forEach((law, i) => {
    law.hidden = (wanted.value !== "" && law.dataset.status !== wanted.value) || !words.every((word) => contents[i].includes(word));
  });
  marks.forEach((mark) => mark.classList.toggle("dimmed", Boolean(lawOf(mark).hidden)));
  document.querySelectorAll("section").forEach((section) => {
    section.hidden = section.querySelector(".law:not([hidden])") === null;
  });
  shown.value = `${laws.filter((law) => !law.hidden).length} of ${laws.length} laws`;
}

marks.forEach((mark) => mark.addEventListener("click", () => {
  if (lawOf(mark).hidden) {
    text.value = wanted.value = "";
    filter();
  }
  lawOf(mark).open = true;
}));
text.addEventListener("input", filter);
wanted.addEventListener("change", filter);
document.getElementById("filter")?.removeAttribute("hidden");
// A link can carry a filter: report.html?filter=symlink
text.value = new URLSearchParams(location.search).get("filter") ?? text.value;
filter();
