const [filters, level, rule, path, count, none] = ["filters", "level", "rule", "path", "count", "none"].map((id) =>
  document.getElementById(id),
);
const findings = [...document.querySelectorAll("article")];
const ruleButtons = [...document.querySelectorAll("button")];

function applyFilters() {
  const part = path.value.toLowerCase();
  for (const finding of findings) {
    const own = finding.dataset;
    const fits = (!level.value || own.level === level.value) && (!rule.value || own.rule === rule.value);
    finding.hidden = !(fits && own.path.toLowerCase().includes(part));
  }
  for (const button of ruleButtons) {
    button.ariaPressed = button.value === rule.value;
  }
  const shown = findings.filter((finding) => !finding.hidden).length;
  count.value = `${shown} of ${findings.length} shown`;
  none.hidden = shown > 0 || findings.length === 0;
}

for (const control of [level, rule, path]) {
  control.addEventListener("input", applyFilters);
  control.addEventListener("change", applyFilters);
}
for (const button of ruleButtons) {
  button.addEventListener("click", () => {
    rule.value = rule.value === button.value ? "" : button.value;
    applyFilters();
  });
}
filters.hidden = findings.length === 0;
applyFilters();
