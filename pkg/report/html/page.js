"use strict";
(() => {
  const form = document.getElementById("filters");
  if (!form) return;
  const search = document.getElementById("search");
  const unfold = document.getElementById("unfold");
  const facets = ["severity", "source", "status"];
  const boxes = [...form.querySelectorAll("input[type=checkbox]")];
  // Laying out thousands of rows on each key press is what would make the page slow.
  const pageSize = 200;
  const lists = [...document.querySelectorAll(".list")].map((section) => ({
    section,
    limit: pageSize,
    cards: [...section.querySelectorAll(".finding")].map((node) => ({ node, values: facets.map((name) => node.dataset[name]) })),
  }));
  const total = lists.reduce((sum, list) => sum + list.cards.length, 0);

  function show(node, visible) {
    if (node.hidden === visible) node.hidden = !visible;
  }

  function render() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = facets.map((name) => new Set(boxes.filter((box) => box.checked && box.name === name).map((box) => box.value)));
    // Each choice shows how many findings it has under the other filters.
    const counts = facets.map(() => new Map());
    let matched = 0;
    for (const list of lists) {
      let count = 0;
      for (const card of list.cards) {
        const found = words.every((word) => (card.text ??= card.node.textContent.toLowerCase()).includes(word));
        const passes = card.values.map((value, i) => chosen[i].size === 0 || chosen[i].has(value));
        card.values.forEach((value, i) => {
          if (found && passes.every((pass, other) => pass || other === i)) counts[i].set(value, (counts[i].get(value) ?? 0) + 1);
        });
        show(card.node, found && passes.every(Boolean) && ++count <= list.limit);
      }
      matched += count;
      const more = list.section.querySelector(".more");
      more.textContent = `Show more (${count - list.limit} left)`;
      show(more, count > list.limit);
      show(list.section.querySelector(".none"), count === 0 && list.cards.length > 0);
      list.section.querySelector("h2 .count").textContent = count;
    }
    for (const box of boxes) box.nextElementSibling.textContent = counts[facets.indexOf(box.name)].get(box.value) ?? 0;
    document.getElementById("shown").textContent = `${matched} of ${total}`;
  }

  function setLimits(limit) {
    for (const list of lists) list.limit = limit;
    render();
  }

  // The address holds the filters, so that a view can be reloaded or passed on.
  function filter() {
    const state = new URLSearchParams(boxes.filter((box) => box.checked).map((box) => [box.name, box.value]));
    if (search.value) state.set("q", search.value);
    setLimits(pageSize);
    history.replaceState(null, "", `#${state}`);
  }

  function follow() {
    const address = location.hash.slice(1);
    const target = document.getElementById(address);
    const isFinding = target?.classList.contains("finding");
    if (target && !(isFinding && target.hidden)) {
      if (isFinding) target.open = true;
      return;
    }
    const state = new URLSearchParams(target ? { q: address.slice("f-".length) } : address);
    search.value = state.get("q") ?? "";
    for (const box of boxes) box.checked = state.getAll(box.name).includes(box.value);
    setLimits(pageSize);
    if (target) target.open = true;
  }

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    search.value = "";
    for (const box of boxes) box.checked = false;
    filter();
  });
  unfold.addEventListener("click", () => {
    const open = unfold.textContent === "Unfold";
    for (const list of lists) for (const { node } of list.cards) node.open = open;
    unfold.textContent = open ? "Fold" : "Unfold";
  });
  for (const list of lists) {
    list.section.querySelector(".more").addEventListener("click", () => {
      list.limit *= 2;
      render();
    });
  }
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.focus();
  });
  addEventListener("hashchange", follow);
  addEventListener("beforeprint", () => setLimits(Infinity));

  if (document.querySelector(".finding[open]")) unfold.textContent = "Fold";
  form.hidden = false;
  render();
  follow();
})();
