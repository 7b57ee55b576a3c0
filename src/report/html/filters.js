const [filters, level, rule, path, count] = ["filters", "level", "rule", "path", "count"].map((id) =>
  document.getElementById(id),
);
const findings = [...document.querySelectorAll("article")];

function applyFilters() {
  const part = path.value.toLowerCase();
  for (const finding of findings) {
    const own = finding.dataset;
    const fits = (!level.value || own.level === level.value) && (!rule.value || own.rule === rule.value);
    finding.hidden = !(fits && own.path.toLowerCase().includes(part));
  }
  count.value = `${findings.filter((finding) => !finding.hidden).length} of ${findings.length} shown`;
}

for (const control of [level, rule, path]) {
  control.addEventListener("input", applyFilters);
  control.addEventListener("change", applyFilters);
}
filters.hidden = findings.length === 0;
applyFilters();
